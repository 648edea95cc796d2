"""How well confidence foretells being right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quoth.data.example import Example
from quoth.evaluation.metric import mark, score
from quoth.reading.answer import Answer
from quoth.reading.deciding import RAW, Decider
from quoth.reading.spans import Reading

BINS = 10


@dataclass(frozen=True)
class Bin:
    """The results whose confidence lies in one tenth of the range."""

    confidence: float
    accuracy: float
    count: int


def reliability(confidences: Sequence[float], right: Sequence[float]) -> list[Bin]:
    """The bins that are not empty."""
    sure, marks = np.asarray(confidences), np.asarray(right)
    places = np.minimum((sure * BINS).astype(int), BINS - 1)
    members = (places == number for number in np.unique(places))
    return [Bin(float(sure[m].mean()), float(marks[m].mean()), int(m.sum())) for m in members]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    return sum(b.count * abs(b.confidence - b.accuracy) for b in bins) / sum(b.count for b in bins)


def coverage(confidences: Sequence[float], right: Sequence[float]) -> list[dict[str, float]]:
    """For cut-offs that keep 5%, 10% and so on of the results: the share kept, and its accuracy."""
    sure, marks = np.asarray(confidences), np.asarray(right)
    cut_offs = np.unique(np.quantile(sure, np.linspace(0, 0.95, 20), method="higher"))[::-1]
    return [
        {"cut_off": cut, "share": float(kept.mean()), "accuracy": float(marks[kept].mean())}
        for cut in cut_offs.tolist()
        for kept in [sure >= cut]
    ]


def raw_scores(examples: Sequence[Example], readings: Sequence[Reading]) -> dict[str, float]:
    """`score_answers` with nothing fitted."""
    return score_answers(examples, [RAW.decide(reading) for reading in readings])


def score_readings(
    examples: Sequence[Example], readings: Sequence[Reading], decider: Decider
) -> dict[str, float]:
    """The official scores, with the best that any one threshold would give."""
    by_id = {example.id: reading for example, reading in zip(examples, readings, strict=True)}
    return score(
        examples,
        {name: reading.spans[0].text if reading.spans else "" for name, reading in by_id.items()},
        {name: reading.doubt() for name, reading in by_id.items()},
        {name: decider.of(reading).threshold for name, reading in by_id.items()},
    )


def score_answers(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
    """The official scores, and the expected calibration error as `ece`."""
    pairs = list(zip(examples, answers, strict=True))
    right = [mark(example, answer.text).exact for example, answer in pairs]
    error = calibration_error(reliability([answer.confidence for answer in answers], right))
    return score(examples, {example.id: answer.text for example, answer in pairs}) | {"ece": error}
