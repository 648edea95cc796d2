"""One question, whatever file it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Label:
    """A right answer. Its offset is as the file gave it: possibly wrong, or absent."""

    text: str
    start: int | None = None
    is_variant: bool = field(default=False, repr=False)
    """Another wording that counts as right, and need not be in the context."""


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
    place: str = field(default="", compare=False)
    """Where it stands in its file, such as "row 7"."""
    row: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The user's own columns."""
    file: Path | None = field(default=None, compare=False)
    """The document that the row names in place of its context."""
    fault: str | None = None
    """Why it cannot be asked, if so."""

    @property
    def whereabouts(self) -> str:
        """Names it in a message."""
        return f"question {self.id!r} ({self.place})" if self.place else f"question {self.id!r}"
