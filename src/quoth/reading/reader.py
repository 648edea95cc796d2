"""The object that users ask."""

from collections.abc import Iterable, Iterator
from itertools import islice

from quoth.errors import InputError
from quoth.reading.answer import Answer
from quoth.reading.checks import check_count, check_pair, check_probability
from quoth.reading.decoding import BEST_FIVE, MOST_CANDIDATES, SEPARATE
from quoth.reading.model import Model
from quoth.reading.spans import Reading, Span, apart


class Reader:
    """Answers questions by quoting their context. Make one with `quoth.load`.

    Any number of threads may share one reader.
    """

    def __init__(self, model: Model, threshold: float = 0.5) -> None:
        self.model = model
        self.threshold = threshold

    @property
    def precision(self) -> str:
        """The arithmetic that is really in use: "int8" or "float32"."""
        return self.model.precision

    def ask(
        self,
        question: str,
        context: str,
        *,
        threshold: float | None = None,
        always_answer: bool = False,
    ) -> Answer:
        """The best quotation from `context`, or a falsy `Answer` if it has none.

        The reader abstains when the probability of no answer is above `threshold`, which is the
        model's own by default. With `always_answer` it gives its best span whatever the odds.
        """
        pairs = [(question, context)]
        (answer,) = self.ask_many(pairs, threshold=threshold, always_answer=always_answer)
        return answer

    def ask_many(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        threshold: float | None = None,
        always_answer: bool = False,
    ) -> Iterator[Answer]:
        """`ask` for each (question, context), on every core: lazy, in order, in bounded memory.

        A bad pair raises when its turn comes, after the answers before it.
        """
        if not isinstance(pairs, Iterable):
            raise InputError(f"expected (question, context) pairs, but got {type(pairs).__name__}")
        if always_answer and threshold is not None:
            raise InputError("a threshold has no effect when always answering; give only one")
        limit = self.threshold if threshold is None else check_probability("threshold", threshold)
        readings = self.model.read(map(check_pair, pairs), BEST_FIVE)
        return (decide(reading, 1.0 if always_answer else limit) for reading in readings)

    def candidates(self, question: str, context: str, top_k: int = 5) -> list[Answer]:
        """The best `top_k` quotations, differently worded and not overlapping, best first.

        There are fewer only when the context is used up. "No answer" is never among them.
        """
        count = check_count("top_k", top_k, most=MOST_CANDIDATES)
        (reading,) = self.model.read([check_pair((question, context))], SEPARATE)
        return [_answer(reading, span) for span in islice(apart(reading.spans), count)]


def decide(reading: Reading, threshold: float) -> Answer:
    """The best span, or no answer if that is more probable than the threshold allows."""
    if reading.spans and reading.doubt() <= threshold:
        return _answer(reading, reading.spans[0])
    return Answer("", 0, 0, reading.no_answer.probability, reading.doubt())


def _answer(reading: Reading, span: Span) -> Answer:
    return Answer(span.text, span.start, span.end, span.probability, reading.doubt(span))
