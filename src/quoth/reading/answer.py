"""The result of asking."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    """A quotation from the context, or no answer: then it is falsy and its text is empty.

    `context[start:end] == text` always holds.
    """

    text: str
    start: int
    end: int
    confidence: float
    """Once calibrated, the chance that this result, a quotation or no answer, is exactly right."""
    no_answer_probability: float
    """The probability of no answer against this span alone. The threshold is applied to it."""
    needs_review: bool = False
    """The model has a precision target, and this result is too doubtful to count towards it."""
    passages_read: int = 1
    passages: int = 1
    """How many passages the text has. A text that is read whole counts as one."""

    def __bool__(self) -> bool:
        return bool(self.text)
