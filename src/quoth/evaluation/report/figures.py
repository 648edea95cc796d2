"""Every number in the report. None of the user's text is among them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.data.example import Example
from quoth.evaluation.metric import Mark, answer_words, mark
from quoth.evaluation.reliability import calibration_error, coverage, reliability
from quoth.evaluation.report.runs import Run
from quoth.evaluation.report.slices import ERROR_KINDS, SLICES, error_kind

METRICS = ("exact", "f1", "AvNA")
RESAMPLES = 1000
LEAST_CONTEXTS = 20
MOST_CURVE_POINTS = 200


def marks_of(examples: Sequence[Example], run: Run) -> list[Mark]:
    """How the run did on each question."""
    pairs = zip(examples, run.results, strict=True)
    return [mark(example, result.text if result else None) for example, result in pairs]


def figures(examples: Sequence[Example], runs: Sequence[Run]) -> dict[str, Any]:
    """The report as plain data. Scores are percentages; confidence and accuracy are shares."""
    marks = [marks_of(examples, run) for run in runs]
    abstaining = [mark(example, "") for example in examples]
    tables = 100 * np.array(
        [[(m.exact, m.f1, m.avna) for m in own] for own in [*marks, abstaining]]
    )
    means, resampled = tables.mean(axis=1), _bootstrap(examples, tables)
    groups = {name: np.array(list(map(of, examples))) for name, (of, _) in SLICES.items()}
    return {
        "questions": len(examples),
        "answerable": sum(bool(example.labels) for example in examples),
        "always_abstain": _intervals(means[-1], resampled[-1]),
        "runs": [
            {
                "name": run.name,
                "cross_validated": run.cross_validated,
                "scores": _intervals(means[index], resampled[index]),
                "slices": {
                    name: _sliced(tables[index], groups[name], SLICES[name][1]) for name in groups
                },
                **_mistakes(examples, run, marks[index]),
                "confidence": _confidence(run, marks[index]),
                "loss": _loss_curves(run),
                "member_disagreement": _disagreement(run.members),
            }
            for index, run in enumerate(runs)
        ],
        "differences": [
            {
                "run": runs[second].name,
                "minus": runs[first].name,
                **_intervals(means[second] - means[first], resampled[second] - resampled[first]),
            }
            for first, second in combinations(range(len(runs)), 2)
        ],
        "disagreement": _disagreement(runs),
    }


def _bootstrap(examples: Sequence[Example], tables: NDArray[Any]) -> NDArray[Any]:
    """[runs, resamples, metrics] means. Every run gets the same draws, so differences are paired.

    Questions about one context go right and wrong together, so it is contexts that are drawn.
    """
    numbers: dict[str, int] = {}
    group = np.array([numbers.setdefault(example.context, len(numbers)) for example in examples])
    if len(numbers) < LEAST_CONTEXTS:
        group = np.arange(len(examples))
    sizes = np.bincount(group)
    sums = np.zeros((len(sizes), len(tables), len(METRICS)))
    np.add.at(sums, group, tables.transpose(1, 0, 2))
    chance, means = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(chance.integers(len(sizes), size=len(sizes)), minlength=len(sizes))
        means.append(np.einsum("g,grm->rm", drawn, sums) / (drawn @ sizes))
    return np.stack(means, axis=1)


def _intervals(means: NDArray[Any], resampled: NDArray[Any]) -> dict[str, dict[str, float]]:
    lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0).tolist()
    rows = zip(METRICS, means.tolist(), lows, highs, strict=True)
    return {name: {"value": value, "low": low, "high": high} for name, value, low, high in rows}


def _sliced(table: NDArray[Any], groups: NDArray[Any], order: Sequence[str]) -> dict[str, Any]:
    return {
        name: {"total": len(rows), **dict(zip(METRICS, rows.mean(axis=0).tolist(), strict=True))}
        for name in order
        if len(rows := table[groups == name])
    }


def _mistakes(examples: Sequence[Example], run: Run, marks: Sequence[Mark]) -> dict[str, Any]:
    kinds = Counter(map(error_kind, examples, run.results, marks))
    pairs = zip(examples, run.results, strict=True)
    cells = Counter((bool(e.labels), bool(result.text)) for e, result in pairs if result)
    return {
        "errors": {kind: kinds[kind] for kind in ERROR_KINDS},
        "confusion": {
            truth: {"answered": cells[has_answer, True], "abstained": cells[has_answer, False]}
            for truth, has_answer in (("answerable", True), ("unanswerable", False))
        },
    }


def _confidence(run: Run, marks: Sequence[Mark]) -> dict[str, Any] | None:
    sure = [r.confidence for r in run.results if r is not None and r.confidence is not None]
    if len(sure) < len(marks):
        return None
    right = [marked.exact for marked in marks]
    bins = reliability(sure, right)
    return {
        "ece": calibration_error(bins),
        "bins": list(map(asdict, bins)),
        "coverage": coverage(sure, right),
    }


def _loss_curves(run: Run) -> dict[str, list[list[float]]] | None:
    """[examples seen, loss] points; those of a long run are averaged down."""
    curves = {}
    for split in ("train", "dev"):
        points = np.array([(e["examples"], e["loss"]) for e in run.log if e["split"] == split])
        parts = np.array_split(points, min(len(points), MOST_CURVE_POINTS)) if len(points) else []
        curves[split] = [part.mean(axis=0).tolist() for part in parts]
    return curves if run.log else None


def _disagreement(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """For each pair, the percentage of questions that both were asked and answered differently."""
    said = [[answer_words(r.text) if r else None for r in run.results] for run in runs]
    rows = []
    for first, second in combinations(range(len(runs)), 2):
        pairs = zip(said[first], said[second], strict=True)
        differ = [a != b for a, b in pairs if a is not None and b is not None]
        percent = 100 * sum(differ) / len(differ) if differ else 0.0
        rows.append(
            {
                "between": [runs[first].name, runs[second].name],
                "percent": percent,
                "total": len(differ),
            }
        )
    return rows
