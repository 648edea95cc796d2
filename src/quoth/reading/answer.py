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
    """From 0 to 1: how sure the model is of this result, be it a quotation or no answer."""
    no_answer_probability: float
    """The probability of no answer against this span alone. The threshold is applied to it."""

    def __bool__(self) -> bool:
        return bool(self.text)
