"""An answer from documents: its place in its file, and what was and was not read."""

from dataclasses import dataclass, field, replace

from quoth.documents.collection import Documents
from quoth.documents.document import Document, Unread
from quoth.documents.sentences import sentence_around
from quoth.reading.answer import Answer
from quoth.reading.deciding import Decider
from quoth.reading.spans import Reading


@dataclass(frozen=True, kw_only=True)
class DocumentAnswer(Answer):
    """`start` and `end` count the characters of its file's extracted text."""

    file: str | None = None
    page: int | None = None
    line: int | None = None
    sentence: str = ""
    """With the answer in it. It begins at `sentence_start`."""
    sentence_start: int = 0
    document: Document | None = field(default=None, repr=False, compare=False)
    """Its `text` is what the offsets refer to."""
    candidates: tuple["DocumentAnswer", ...] = ()
    unread: tuple[Unread, ...] = ()
    """The files and pages that could not be read. The answer may be in one of them."""


def decide_in(
    documents: Documents, decider: Decider, reading: Reading, question: str, candidates: int = 0
) -> DocumentAnswer:
    """The result of a reading of the documents' shelf."""
    others = decider.candidates(reading, candidates, question)
    return replace(
        _placed(decider.decide(reading, question), documents),
        candidates=tuple(_placed(other, documents) for other in others),
        unread=documents.unread,
    )


def _placed(answer: Answer, documents: Documents) -> DocumentAnswer:
    if not answer:
        return DocumentAnswer(**vars(answer))
    number, start = documents.shelf.locate(answer.start)
    document, end = documents.readable[number], start + len(answer.text)
    left, right = sentence_around(documents.shelf.texts[number], start, end)
    return DocumentAnswer(
        **vars(replace(answer, text=document.text[start:end], start=start, end=end)),
        document=document,
        file=document.name,
        page=document.page_at(start),
        line=document.line_at(start),
        sentence=document.text[left:right],
        sentence_start=left,
    )
