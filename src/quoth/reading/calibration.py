"""Turns raw probabilities into the chance that a result is exactly right."""

import math
from dataclasses import dataclass, field

from quoth.reading.spans import Reading

Weights = tuple[float, float, float, float, float]

# Over `features`, these give back the raw probabilities.
RAW_ANSWER: Weights = (0.0, 1.0, 0.0, 0.0, 0.0)
RAW_ABSTENTION: Weights = (0.0, 0.0, 1.0, 0.0, 0.0)
MOST_LOG_ODDS = 16.0


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Two logistic regressions, and the confidence below which a person should look."""

    answer: Weights = RAW_ANSWER
    abstention: Weights = RAW_ABSTENTION
    precision_target: float | None = None
    review_below: float = 0.0
    review_below_by_question: dict[str, float] = field(default_factory=dict)
    """For the questions that recur, by `question_key`."""
    fitted_on: str = ""
    """A fingerprint of the questions, so that scoring on the same ones can be pointed out."""

    def confidence(self, reading: Reading, *, answers: bool) -> float:
        """For the reading's best span, or for abstaining."""
        weights = self.answer if answers else self.abstention
        total = sum(w * x for w, x in zip(weights, features(reading), strict=True))
        return 1 / (1 + math.exp(-max(-30.0, min(30.0, total))))

    def needs_review(self, question: str, confidence: float) -> bool:
        """Whether the result is too doubtful to count towards the precision target."""
        own = self.review_below_by_question
        return confidence < (
            own.get(question_key(question), self.review_below) if own else self.review_below
        )


def features(reading: Reading) -> Weights:
    """A constant, then the log-odds of the best span, of no answer, and of one against the other.

    The last is split at zero, so that its slope can differ between answers and abstentions.
    """
    best = reading.spans[0].probability if reading.spans else 0.0
    doubt = log_odds(reading.doubt())
    return (
        1.0,
        log_odds(best),
        log_odds(reading.no_answer.probability),
        min(doubt, 0),
        max(doubt, 0),
    )


def log_odds(probability: float) -> float:
    """Finite at 0 and at 1."""
    odds = math.log(max(probability, 1e-300)) - math.log(max(1 - probability, 1e-300))
    return max(-MOST_LOG_ODDS, min(MOST_LOG_ODDS, odds))


def question_key(question: str) -> str:
    """Equal for the same question, however it is spaced, cased or ended."""
    return " ".join(question.lower().split()).rstrip("? ")
