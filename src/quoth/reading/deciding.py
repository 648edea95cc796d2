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
    documents: "Decider | None" = None
    """Decides in its place where passages were ranked. Without one, the same values serve."""

    def at(self, threshold: float) -> "Decider":
        """With that threshold, for short and long texts alike."""
        return Decider(threshold, self.calibration, self.documents and self.documents.at(threshold))

    def of(self, reading: Reading) -> "Decider":
        """The decider for that kind of reading."""
        return self.documents if self.documents and reading.extent else self

    def decide(self, reading: Reading, question: str = "") -> Answer:
        """The best span, or no answer if that is more probable than the threshold allows."""
        own = self.of(reading)
        answers = bool(reading.spans) and reading.doubt() <= own.threshold
        span = reading.spans[0] if answers else None
        return own._answer(reading, span, own._confidence(reading, answers=answers), question)

    def candidates(self, reading: Reading, count: int, question: str = "") -> list[Answer]:
        """The best spans of the reading's pool that do not overlap.

        Only the best span's confidence is calibrated. The others keep their ratio to it, within
        what it leaves of 1.
        """
        own, spans = self.of(reading), list(islice(apart(reading.pool), count))
        best = own._confidence(reading, answers=True) if spans else 0.0

        def confidence(span: Span) -> float:
            if own.calibration is None or not spans[0].probability:
                return span.probability
            share = best * span.probability / spans[0].probability
            return best if span is spans[0] else min(share, 1 - best)

        return [own._answer(reading, span, confidence(span), question) for span in spans]

    def _confidence(self, reading: Reading, *, answers: bool) -> float:
        if self.calibration is not None:
            return self.calibration.confidence(reading, answers=answers)
        return (reading.spans[0] if answers else reading.no_answer).probability

    def _answer(
        self, reading: Reading, span: Span | None, confidence: float, question: str
    ) -> Answer:
        fitted, quote, extent = self.calibration, span or reading.no_answer, reading.extent
        return Answer(
            quote.text,
            quote.start,
            quote.end,
            confidence,
            reading.doubt(span),
            needs_review=fitted is not None and fitted.needs_review(question, confidence),
            passages_read=extent.read if extent else 1,
            passages=extent.total if extent else 1,
        )


RAW = Decider()
