"""The requests and responses of quoth's own API. Offsets count Unicode code points."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from quoth import limits

Question = Annotated[str, Field(min_length=1, max_length=limits.QUESTION.most)]


class Strict(BaseModel):
    """A misspelt key is an error, and "1" is not a number."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Pair(Strict):
    """A question about a text."""

    question: Question
    context: Annotated[str, Field(min_length=1)]


class Asking(Strict):
    """How to answer."""

    top_k: Annotated[
        int, Field(ge=0, le=limits.CANDIDATES.most, description="Candidates to list.")
    ] = 0
    threshold: Annotated[
        float | None, Field(ge=0, le=1, description="Abstain above this probability of no answer.")
    ] = None
    always_answer: bool = False
    read_all: Annotated[bool, Field(description="Read every window of a long text.")] = False
    surrounding: Annotated[
        int, Field(ge=0, le=5000, description="Characters to give before and after each answer.")
    ] = 0


class Ask(Asking, Pair):
    """One question about one text."""


class Batch(Asking):
    """Many questions, each about its own text."""

    items: Annotated[list[Pair], Field(min_length=1, max_length=limits.BATCH.most)]


class Unread(Strict):
    """A file, or one of its pages, whose text could not be had."""

    file: str
    page: int | None
    reason: str


class Text(Strict):
    """A document's text. Its name is only a label, and nothing is opened by it."""

    name: Annotated[str | None, Field(max_length=1000)] = None
    text: Annotated[str, Field(min_length=1)]
    page_starts: Annotated[list[NonNegativeInt], Field(max_length=limits.PAGES.most)] = []


class AskDocuments(Asking):
    """A question about the documents that are sent or, without any, those that are served."""

    question: Question
    documents: Annotated[list[Text], Field(min_length=1, max_length=limits.BATCH.most)] | None = (
        None
    )


class Quotation(BaseModel):
    """`text` is the characters from `start` to `end` of its context or document."""

    text: str
    start: int
    end: int
    confidence: Annotated[float, Field(description="The chance that this is exactly right.")]
    no_answer_probability: float
    needs_review: bool
    file: str | None
    page: int | None
    line: int | None
    sentence: str
    sentence_start: int
    before: str
    after: str


class Choice(BaseModel):
    """One of a member's answers, with its raw probability. No answer is ""."""

    text: str
    probability: float


class Member(BaseModel):
    """What one member of an ensemble made of the question. A cascade may not ask them all."""

    name: str
    asked: bool
    answers: list[Choice] = []


class Answer(Quotation):
    """A quotation or, if `answered` is false, the result that the text has none."""

    answered: bool
    passages_read: int
    passages: int
    candidates: list[Quotation]
    members: list[Member]
    unread: list[Unread]


class Answers(BaseModel):
    """In the order of the questions."""

    answers: list[Answer]


class Extracted(BaseModel):
    """A file's text, ready to be sent as a document, and the pages that have none."""

    text: str
    page_starts: list[int]
    unread: list[Unread]


class Listed(BaseModel):
    """A served document."""

    name: str | None
    characters: int
    pages: int | None


class About(BaseModel):
    """What this server answers with, and from."""

    version: str
    model: str
    members: list[str]
    documents: list[Listed]
    unread: list[Unread]


class Health(BaseModel):
    """The server is up, and its model is loaded."""

    status: str = "ok"


class Error(BaseModel):
    """What was wrong."""

    error: str
