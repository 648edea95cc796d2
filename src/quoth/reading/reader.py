"""The object that users ask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import tee

from quoth import limits
from quoth.documents.collection import Documents, read_documents
from quoth.documents.files import PathName
from quoth.errors import InputError
from quoth.reading.answer import Answer
from quoth.reading.checks import check_count, check_pair, check_probability, check_text
from quoth.reading.deciding import RAW, Decider
from quoth.reading.decoding import SEPARATE, Selection
from quoth.reading.ensemble import Ensemble
from quoth.reading.finding import DocumentAnswer, decide_in
from quoth.reading.model import Source
from quoth.reading.searching import on_shelves, read_shelves
from quoth.reading.spans import Reading


@dataclass(frozen=True, eq=False, repr=False)
class Reader:
    """Answers questions by quoting their context. Make one with `quoth.load`.

    Any number of threads may share one reader.
    """

    model: Source
    decider: Decider = RAW
    read_all: bool = False

    @property
    def precision(self) -> str:
        """The arithmetic that is really in use: "int8" or "float32"."""
        return self.model.precision

    @property
    def member_names(self) -> tuple[str, ...]:
        """Those of an ensemble. A single model has none."""
        return self.model.names if isinstance(self.model, Ensemble) else ()

    def ask(
        self,
        question: str,
        context: str,
        *,
        threshold: float | None = None,
        always_answer: bool = False,
        read_all: bool = False,
    ) -> Answer:
        """The best quotation from `context`, or a falsy `Answer` if it has none.

        The reader abstains when the probability of no answer is above `threshold`, which is the
        model's own by default. With `always_answer` it gives its best span whatever the odds.
        Of a context of over 1,000 words it reads the likeliest passages, unless `read_all`.
        """
        (answer,) = self.asking(threshold, always_answer, read_all).ask_many([(question, context)])
        return answer

    def ask_many(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        threshold: float | None = None,
        always_answer: bool = False,
        read_all: bool = False,
    ) -> Iterator[Answer]:
        """`ask` for each (question, context), on every core: lazy, in order, in bounded memory.

        A bad pair raises when its turn comes, after the answers before it.
        """
        if not isinstance(pairs, Iterable):
            raise InputError(f"expected (question, context) pairs, but got {type(pairs).__name__}")
        reader = self.asking(threshold, always_answer, read_all)
        to_read, asked = tee(map(check_pair, pairs))
        return (reader.decider.decide(reading, next(asked)[0]) for reading in reader.read(to_read))

    def candidates(
        self, question: str, context: str, top_k: int = 5, *, read_all: bool = False
    ) -> list[Answer]:
        """The best `top_k` quotations, differently worded and not overlapping, best first.

        There are fewer only when what was read is used up. "No answer" is never among them.
        """
        count = check_count("top_k", top_k, most=limits.CANDIDATES.most)
        pairs = [check_pair((question, context))]
        (reading,) = self.asking(read_all=read_all).read(pairs, SEPARATE)
        return self.decider.candidates(reading, count, question)

    def ask_documents(
        self,
        question: str,
        documents: Documents | PathName | Iterable[PathName],
        *,
        top_k: int = 0,
        threshold: float | None = None,
        always_answer: bool = False,
        read_all: bool = False,
    ) -> DocumentAnswer:
        """`ask` of files and folders, with `top_k` candidates.

        For several questions, pass `quoth.read_documents(paths)` so that the files are read once.
        """
        check_text("question", question)
        count = check_count("top_k", top_k, least=0, most=limits.CANDIDATES.most)
        reader = self.asking(threshold, always_answer, read_all)
        if not isinstance(documents, Documents):
            documents = read_documents(documents)
        ((answer, _),) = reader.find([(question, documents)], count)
        return answer

    def asking(
        self, threshold: float | None = None, always_answer: bool = False, read_all: bool = False
    ) -> "Reader":
        """The same model, with those of the caller's options that are set."""
        if always_answer and threshold is not None:
            raise InputError("a threshold has no effect when always answering; give only one")
        decider = self.decider
        if always_answer or threshold is not None:
            decider = decider.at(
                1.0 if always_answer else check_probability("threshold", threshold)
            )
        return replace(self, decider=decider, read_all=self.read_all or read_all)

    def read(
        self, pairs: Iterable[tuple[str, str]], pool: Selection | None = None
    ) -> Iterator[Reading]:
        """The readings behind the answers to pairs that were already checked."""
        return read_shelves(self.model, on_shelves(pairs), pool, read_all=self.read_all)

    def find(
        self, asks: Iterable[tuple[str, Documents]], candidates: int = 0
    ) -> Iterator[tuple[DocumentAnswer, Reading]]:
        """For each checked question and its documents, the answer and the reading behind it."""
        to_read, asked = tee(asks)
        shelves = ((question, documents.shelf) for question, documents in to_read)
        pool = SEPARATE if candidates else None
        for reading in read_shelves(self.model, shelves, pool, read_all=self.read_all):
            question, documents = next(asked)
            yield decide_in(documents, self.decider, reading, question, candidates), reading
