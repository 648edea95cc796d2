"""From a reading to an answer: the threshold, the confidence and the mark for review."""

from dataclasses import dataclass
from itertools import islice

from quoth.reading.answer import Answer
from quoth.reading.calibration import Calibration
from quoth.reading.spans import Reading, Span, apart


@dataclass(frozen=True)
class Decider:
    """The defaults are the raw model: nothing fitted."""

    threshold: float = 0.5
    calibration: Calibration | None = None

    def decide(self, reading: Reading, question: str = "") -> Answer:
        """The best span, or no answer if that is more probable than the threshold allows."""
        answers = bool(reading.spans) and reading.doubt() <= self.threshold
        span = reading.spans[0] if answers else reading.no_answer
        confidence = self._confidence(reading, answers=answers)
        return self._answer(span, confidence, reading.doubt(), question)

    def candidates(self, reading: Reading, count: int, question: str = "") -> list[Answer]:
        """The best spans of the reading's pool that do not overlap.

        Only the best span's confidence is calibrated. The others keep their ratio to it, within
        what it leaves of 1.
        """
        spans = list(islice(apart(reading.pool), count))
        best = self._confidence(reading, answers=True) if spans else 0.0

        def confidence(span: Span) -> float:
            if self.calibration is None or not spans[0].probability:
                return span.probability
            share = best * span.probability / spans[0].probability
            return best if span is spans[0] else min(share, 1 - best)

        return [self._answer(s, confidence(s), reading.doubt(s), question) for s in spans]

    def _confidence(self, reading: Reading, *, answers: bool) -> float:
        if self.calibration is not None:
            return self.calibration.confidence(reading, answers=answers)
        return (reading.spans[0] if answers else reading.no_answer).probability

    def _answer(self, span: Span, confidence: float, doubt: float, question: str) -> Answer:
        review = self.calibration is not None and self.calibration.needs_review(
            question, confidence
        )
        return Answer(span.text, span.start, span.end, confidence, doubt, review)


RAW = Decider()
