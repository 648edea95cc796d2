"""One question, whatever file it came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Label:
    """A right answer. Its offset is as the file gave it: possibly wrong, or absent."""

    text: str
    start: int | None = None


@dataclass(frozen=True)
class Example:
    """A question about a context."""

    id: str
    question: str
    context: str
    labels: tuple[Label, ...] | None
    """Empty if the question is labelled unanswerable; None if it is not labelled at all."""
    document: str = ""
    """Shared by the examples from one article, paper or file."""
