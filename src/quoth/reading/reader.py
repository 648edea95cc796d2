"""The object that users ask."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from quoth.errors import InputError
from quoth.reading.answer import Answer
from quoth.reading.checks import check_count, check_pair, check_probability
from quoth.reading.deciding import RAW, Decider
from quoth.reading.decoding import MOST_CANDIDATES, SEPARATE
from quoth.reading.model import Source


class Reader:
    """Answers questions by quoting their context. Make one with `quoth.load`.

    Any number of threads may share one reader.
    """

    def __init__(self, model: Source, decider: Decider = RAW) -> None:
        self.model = model
        self.decider = decider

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
        decider = self.deciding(threshold, always_answer)
        to_read, asked = tee(map(check_pair, pairs))
        return (decider.decide(reading, next(asked)[0]) for reading in self.model.read(to_read))

    def candidates(self, question: str, context: str, top_k: int = 5) -> list[Answer]:
        """The best `top_k` quotations, differently worded and not overlapping, best first.

        There are fewer only when the context is used up. "No answer" is never among them.
        """
        count = check_count("top_k", top_k, most=MOST_CANDIDATES)
        (reading,) = self.model.read([check_pair((question, context))], SEPARATE)
        return self.decider.candidates(reading, count, question)

    def deciding(self, threshold: float | None, always_answer: bool) -> Decider:
        """The model's decider, with the caller's threshold if there is one."""
        if always_answer and threshold is not None:
            raise InputError("a threshold has no effect when always answering; give only one")
        if threshold is None and not always_answer:
            return self.decider
        limit = 1.0 if always_answer else check_probability("threshold", threshold)
        return replace(self.decider, threshold=limit)
