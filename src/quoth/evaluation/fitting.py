"""Fits the no-answer threshold, the confidence and the cut-off for review."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from quoth.data.example import Example
from quoth.evaluation.folds import fingerprint, folds
from quoth.evaluation.metric import mark
from quoth.reading.answer import Answer
from quoth.reading.calibration import (
    MOST_LOG_ODDS,
    Calibration,
    Weights,
    features,
    log_odds,
    question_key,
)
from quoth.reading.deciding import Decider
from quoth.reading.spans import Reading

LEAST_OF_EACH_KIND = 10
LEAST_FOR_SLOPES = 50
LEAST_RECURRENCES = 20
# How strongly the constant and the slopes are held to their starting values. The features span
# about ten units, so both weigh as much as a few labels.
_RESTRAINT = np.array([0.5, 20, 20, 20, 20])
_THRESHOLD_SMOOTHING = 0.5
_NO_REVIEW: dict[str, Any] = {
    "precision_target": None,
    "review_below": 0.0,
    "review_below_by_question": {},
}

_Labels = tuple[list[Example], list[Reading]]


def fit(
    examples: Sequence[Example],
    readings: Sequence[Reading],
    start: Decider,
    precision_target: float | None = None,
) -> Decider:
    """Fit what these labels can support, and keep the rest as it is in `start`.

    Short and long texts each get a threshold and a confidence from their own labels. They share
    the cut-offs for review, since their confidences mean the same.
    """
    if not examples:
        return start
    short, long = by_length(examples, readings)
    decider = _fit_one(*short, start)
    documents = _fit_one(*long, start.documents or decider) if long[0] else start.documents
    decider = replace(decider, documents=documents)
    facts: dict[str, Any] = {"fitted_on": fingerprint(examples), **_NO_REVIEW}
    if precision_target is not None:
        facts |= _review(examples, list(map(decider.decide, readings)), precision_target)
    return _with_facts(decider, facts)


def by_length(examples: Sequence[Example], readings: Sequence[Reading]) -> tuple[_Labels, _Labels]:
    """The questions whose text was read whole, and those whose passages were ranked."""
    short: _Labels = ([], [])
    long: _Labels = ([], [])
    for example, reading in zip(examples, readings, strict=True):
        own = long if reading.extent else short
        own[0].append(example)
        own[1].append(reading)
    return short, long


def _with_facts(decider: Decider, facts: dict[str, Any]) -> Decider:
    calibration = replace(decider.calibration or Calibration(), **facts)
    documents = decider.documents and _with_facts(decider.documents, facts)
    return Decider(decider.threshold, calibration, documents)


def _fit_one(examples: Sequence[Example], readings: Sequence[Reading], start: Decider) -> Decider:
    if not examples:
        return start
    before = start.calibration or Calibration()
    x = np.array([features(reading) for reading in readings])
    pairs = zip(examples, readings, strict=True)
    answered = [mark(e, r.spans[0].text if r.spans else "") for e, r in pairs]
    abstained = np.array([mark(example, "").exact for example in examples])
    answerable, unanswerable = kinds(examples)

    threshold, answer, abstention = start.threshold, before.answer, before.abstention
    if answerable:
        answer = _regress(x, np.array([m.exact for m in answered]), answer)
    if answerable and unanswerable:
        abstention = _regress(x, abstained, abstention)
    if min(answerable, unanswerable) >= LEAST_OF_EACH_KIND:
        gains = np.array([m.f1 for m in answered]) - abstained
        threshold = _best_threshold(x[:, 3] + x[:, 4], gains, threshold)
    return Decider(threshold, Calibration(answer=answer, abstention=abstention))


def cross_validated(
    examples: Sequence[Example],
    readings: Sequence[Reading],
    start: Decider,
    precision_target: float | None = None,
) -> list[Answer]:
    """Each question's answer, from a fit that saw nothing of its article."""
    if start.calibration is not None and start.calibration.fitted_on == fingerprint(examples):
        start = Decider()  # it has seen them all
    answers: dict[int, Answer] = {}
    for known, held in folds(examples):
        own = [examples[index] for index in known], [readings[index] for index in known]
        decider = fit(*own, start, precision_target)
        answers |= {i: decider.decide(readings[i], examples[i].question) for i in held}
    return [answers[index] for index in range(len(examples))]


def shortcomings(examples: Sequence[Example]) -> list[str]:
    """What `fit` leaves undone for want of labels."""
    answerable, unanswerable = kinds(examples)
    notes = []
    if not answerable or not unanswerable:
        lacking, kept = (
            ("answerable", "answers") if unanswerable else ("unanswerable", "abstentions")
        )
        notes.append(
            f"no label is {lacking}, so the threshold and the {kept}' confidence are not refitted"
        )
    elif min(answerable, unanswerable) < LEAST_OF_EACH_KIND:
        notes.append(
            f"a threshold needs {LEAST_OF_EACH_KIND} labels of each kind, and there are "
            f"{answerable} answerable and {unanswerable} not, so it stays as it was"
        )
    if len(examples) < LEAST_FOR_SLOPES:
        notes.append(
            f"with fewer than {LEAST_FOR_SLOPES} labels, confidence is only shifted up or down"
        )
    return notes


def kinds(examples: Sequence[Example]) -> tuple[int, int]:
    """How many are answerable, and how many not."""
    answerable = sum(bool(example.labels) for example in examples)
    return answerable, len(examples) - answerable


def recurring(examples: Sequence[Example]) -> dict[str, list[int]]:
    """The indices of each question that is asked often enough to be judged by itself."""
    places = defaultdict(list)
    for index, example in enumerate(examples):
        places[question_key(example.question)].append(index)
    return {key: own for key, own in places.items() if len(own) >= LEAST_RECURRENCES}


def _regress(x: NDArray[Any], right: NDArray[Any], start: Weights) -> Weights:
    """Logistic regression, drawn towards `start`, by Newton's method."""
    restraint = _RESTRAINT * [1, *[1 if len(x) >= LEAST_FOR_SLOPES else 1e9] * 4]

    def loss(w: NDArray[Any]) -> float:
        fit = np.logaddexp(0, x @ w) - right * (x @ w)
        return float(fit.sum() + restraint @ np.square(w - start) / 2)

    weights = np.array(start)
    for _ in range(100):
        chance = np.exp(-np.logaddexp(0, -x @ weights))
        gradient = x.T @ (chance - right) + restraint * (weights - start)
        step = np.linalg.solve((x.T * chance * (1 - chance)) @ x + np.diag(restraint), gradient)
        while loss(weights - step) > loss(weights) and np.abs(step).max() > 1e-7:
            step /= 2  # a whole step overshoots from a confidently wrong start
        weights = weights - step
        if np.abs(step).max() <= 1e-7:
            break
    return cast(Weights, tuple(round(weight, 6) for weight in weights.tolist()))


def _best_threshold(doubts: NDArray[Any], gains: NDArray[Any], start: float) -> float:
    """The threshold that gains the most F1 by answering.

    Each question's gain is spread around its log-odds, so that the choice follows the trend and
    not one lucky question. Of thresholds that do equally well, the nearest to `start` wins.
    """
    grid = np.arange(0.1 - MOST_LOG_ODDS, MOST_LOG_ODDS, 0.1)
    totals = np.array(
        [gains @ (1 / (1 + np.exp((doubts - t) / _THRESHOLD_SMOOTHING))) for t in grid]
    )
    best = grid[np.argmax(totals - 0.05 * np.abs(grid - log_odds(start)))]
    return float(1 / (1 + np.exp(-round(best, 1))))


def _review(
    examples: Sequence[Example], answers: Sequence[Answer], target: float
) -> dict[str, Any]:
    sure = np.array([answer.confidence for answer in answers])
    right = np.array([mark(e, a.text).exact for e, a in zip(examples, answers, strict=True)])
    own = {
        key: _review_below(sure[at], right[at], target) for key, at in recurring(examples).items()
    }
    below = _review_below(sure, right, target)
    return {"precision_target": target, "review_below": below, "review_below_by_question": own}


def _review_below(sure: NDArray[Any], right: NDArray[Any], target: float) -> float:
    """The lowest confidence from which `target` of the results are right; 1 if there is none.

    The share must hold one standard error down (Wilson's bound), or a short lucky run would do.
    """
    order = np.argsort(-sure, kind="stable")
    sure, count = sure[order], np.arange(1, len(sure) + 1)
    share = np.cumsum(right[order]) / count
    spread = np.sqrt(share * (1 - share) / count + 1 / (4 * count**2))
    bound = (share + 1 / (2 * count) - spread) / (1 + 1 / count)
    ends_a_tie = np.append(sure[1:] < sure[:-1], True)
    return float(sure[(bound >= target) & ends_a_tie].min(initial=1.0))
