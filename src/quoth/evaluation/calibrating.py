"""`quoth.calibrate`: fits a model to some labels, and says honestly how well that went."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from quoth.data.example import Example
from quoth.data.labelled import DataName
from quoth.documents.shelf import LONG
from quoth.errors import InputError
from quoth.evaluation import fitting
from quoth.evaluation.answering import Progress, pairs_of, read_all, read_labelled, silently
from quoth.evaluation.metric import mark
from quoth.evaluation.reliability import raw_scores, score_answers
from quoth.evaluation.saved import Saved, read_saved
from quoth.reading.answer import Answer
from quoth.reading.checks import check_probability
from quoth.reading.copying import copy_model
from quoth.reading.deciding import Decider
from quoth.reading.loading import load
from quoth.reading.manifest import write_manifest
from quoth.reading.places import ModelName, locate
from quoth.reading.reader import Reader
from quoth.reading.spans import Reading
from quoth.storage import atomic_folder

QUESTIONS_SPOT_CHECKED = 9
MOST_LOGIT_GAP = 0.25


@dataclass(frozen=True)
class Review:
    """How a cut-off for review did, cross-validated."""

    question: str | None
    """None for all the questions together."""
    below: float
    total: int
    cleared: int
    precision: float | None
    """The share of the cleared results that were right."""


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    """What was fitted, and scores that include the expected calibration error, `ece`."""

    decider: Decider
    raw: dict[str, float]
    cross_validated: dict[str, float]
    reviews: list[Review]
    notes: list[str]


def calibrate(
    model: ModelName | None = None,
    *,
    dev: DataName,
    out: ModelName,
    precision_target: float | None = None,
    candidates: ModelName | None = None,
    progress: Progress = silently,
) -> Calibrated:
    """Write a copy of `model` to `out`, with its threshold and confidence fitted to `dev`.

    With `precision_target`, results too doubtful to be right that often are marked
    `needs_review`. `candidates`, saved from this model on `dev`, spares reading it again.
    """
    if precision_target is not None and check_probability(
        "the precision target", precision_target
    ) in (0, 1):
        raise InputError("the precision target must lie between 0 and 1, such as 0.95")
    examples = read_labelled(dev)
    with atomic_folder(Path(out)) as draft:
        manifest = copy_model(locate(model), draft, offline=False)
        reader = load(draft)
        if candidates is None:
            saved = read_all(reader, "", examples, progress)
        else:
            saved = read_saved(Path(candidates), str(candidates))
            _require_same_model(reader, saved, examples[:QUESTIONS_SPOT_CHECKED])
        result = fit_and_judge(examples, saved.of(examples), manifest.decider, precision_target)
        write_manifest(draft, manifest.deciding_by(result.decider))
    return result


def fit_and_judge(
    examples: Sequence[Example],
    readings: Sequence[Reading],
    start: Decider,
    precision_target: float | None = None,
) -> Calibrated:
    """Fit on all the labels; score by cross-validation."""
    decider = fitting.fit(examples, readings, start, precision_target)
    answers = fitting.cross_validated(examples, readings, start, precision_target)
    notes, reviews = _shortcomings(examples, readings), []
    if precision_target is not None and (fitted := decider.calibration):
        reviews = [_review(None, fitted.review_below, examples, answers)]
        for key, places in fitting.recurring(examples).items():
            own = [examples[index] for index in places], [answers[index] for index in places]
            reviews.append(_review(own[0][0].question, fitted.review_below_by_question[key], *own))
        if all(review.below == 1 for review in reviews):
            notes.append(
                f"these labels show no confidence at which {precision_target:.1%} is right, "
                "so every result will need review; add labels, or lower the target"
            )
    return Calibrated(
        decider=decider,
        raw=raw_scores(examples, readings),
        cross_validated=score_answers(examples, answers),
        reviews=reviews,
        notes=notes,
    )


def _shortcomings(examples: Sequence[Example], readings: Sequence[Reading]) -> list[str]:
    (short, _), (long, _) = fitting.by_length(examples, readings)
    if not short or not long:
        return fitting.shortcomings(examples)
    kinds = {"short texts": short, f"texts of over {LONG:,} words": long}
    return [f"for {k}, {note}" for k, own in kinds.items() for note in fitting.shortcomings(own)]


def _require_same_model(reader: Reader, saved: Saved, examples: Sequence[Example]) -> None:
    """Two precisions of one model agree far more closely than two models do."""
    pairs = zip(reader.read(pairs_of(examples)), saved.of(examples), strict=True)
    if median(abs(a.no_answer.logit - b.no_answer.logit) for a, b in pairs) > MOST_LOGIT_GAP:
        raise InputError(f"{saved.name} was saved from another model; leave out the candidates")


def _review(
    question: str | None, below: float, examples: Sequence[Example], answers: Sequence[Answer]
) -> Review:
    pairs = zip(examples, answers, strict=True)
    right = [mark(example, a.text).exact for example, a in pairs if not a.needs_review]
    return Review(
        question, below, len(examples), len(right), sum(right) / len(right) if right else None
    )
