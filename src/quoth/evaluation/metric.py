"""The official SQuAD 2.0 metric, and AvNA."""

import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from quoth.data.example import Example
from quoth.errors import DataError

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@dataclass(frozen=True)
class Mark:
    """How one question went, each from 0 to 1."""

    exact: float
    f1: float
    avna: float


def answer_words(text: str) -> list[str]:
    """The words that the metric compares."""
    return _ARTICLES.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def mark(example: Example, prediction: str | None) -> Mark:
    """Score one prediction against the best of the labels. A missing one is wrong."""
    if prediction is None:
        return Mark(0.0, 0.0, 0.0)
    golds = [words for label in example.labels or () if (words := answer_words(label.text))]
    words = answer_words(prediction)
    return Mark(
        exact=float(words in (golds or [[]])),
        f1=max(_f1(words, gold) for gold in golds or [[]]),
        avna=float(bool(prediction) == bool(example.labels)),
    )


def score(
    examples: Sequence[Example],
    predictions: Mapping[str, str],
    no_answer: Mapping[str, float] | None = None,
    threshold: float | Mapping[str, float] = 0.5,
) -> dict[str, float]:
    """Every official key and `AvNA`, in percent; `missing` counts absent predictions, if any.

    A question whose `no_answer` probability is strictly above `threshold`, or above its own
    entry there, abstains.
    """
    require_labels(examples)
    as_given = [mark(example, predictions.get(example.id)) for example in examples]
    marks, best = as_given, {}
    if no_answer is not None:
        doubts = [_doubt(example, predictions, no_answer) for example in examples]
        abstained = [mark(e, "" if e.id in predictions else None) for e in examples]
        marks = [
            quiet
            if doubt > (threshold[e.id] if isinstance(threshold, Mapping) else threshold)
            else given
            for e, doubt, given, quiet in zip(examples, doubts, as_given, abstained, strict=True)
        ]
        for key in ("exact", "f1"):
            given, quiet = ([getattr(m, key) for m in side] for side in (as_given, abstained))
            best[f"best_{key}"], best[f"best_{key}_thresh"] = best_threshold(doubts, given, quiet)

    result = _means("", marks)
    for prefix, answerable in (("HasAns_", True), ("NoAns_", False)):
        group = [m for m, e in zip(marks, examples, strict=True) if bool(e.labels) == answerable]
        result |= _means(prefix, group) if group else {}
    result |= best
    result["AvNA"] = 100.0 * sum(m.avna for m in marks) / len(marks)
    if missing := sum(example.id not in predictions for example in examples):
        result["missing"] = missing
    return result


def best_threshold(
    doubts: Sequence[float], answered: Sequence[float], abstained: Sequence[float]
) -> tuple[float, float]:
    """The highest mean score, in percent, that any threshold gives, and the lowest such one.

    Questions of equal doubt move together, since no threshold can part them.
    """
    total = best = sum(abstained)
    threshold = 0.0 if min(doubts) > 0 else min(doubts) - 1
    order = sorted(range(len(doubts)), key=doubts.__getitem__)
    for doubt, tied in groupby(order, key=doubts.__getitem__):
        total += sum(answered[index] - abstained[index] for index in tied)
        if total > best:
            best, threshold = total, doubt
    return 100.0 * best / len(doubts), threshold


def require_labels(examples: Sequence[Example]) -> None:
    """A question with no label is not thereby unanswerable."""
    unlabelled = [example for example in examples if example.labels is None]
    if unlabelled:
        raise DataError(
            f"{len(unlabelled)} of the questions have no label, the first being "
            f"{unlabelled[0].whereabouts}; give each its 'answers', which are [] if there is none, "
            "or name their column with --column answer=NAME"
        )


def _doubt(
    example: Example, predictions: Mapping[str, str], no_answer: Mapping[str, float]
) -> float:
    if example.id in predictions and example.id not in no_answer:
        raise DataError(
            f"question {example.id!r} has a prediction but no no-answer probability; "
            "use two files from the same run"
        )
    return no_answer.get(example.id, 1.0)


def _f1(words: list[str], gold: list[str]) -> float:
    if not words or not gold:
        return float(words == gold)
    shared = (Counter(words) & Counter(gold)).total()
    precision, recall = shared / len(words), shared / len(gold)
    return 2 * precision * recall / (precision + recall) if shared else 0.0


def _means(prefix: str, marks: Sequence[Mark]) -> dict[str, float]:
    return {
        f"{prefix}exact": 100.0 * sum(m.exact for m in marks) / len(marks),
        f"{prefix}f1": 100.0 * sum(m.f1 for m in marks) / len(marks),
        f"{prefix}total": len(marks),
    }
