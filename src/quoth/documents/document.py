"""A file's text, and where in the file each part of it stands."""

from bisect import bisect_right
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Unread:
    """A file, or one of its pages, whose text could not be had."""

    file: str
    reason: str
    page: int | None = None

    def __str__(self) -> str:
        return f"{self.file}{f', page {self.page}' if self.page else ''}: {self.reason}"


@dataclass(frozen=True)
class Document:
    """An answer's offsets count the characters of `text`."""

    name: str | None
    text: str = field(repr=False)
    page_starts: tuple[int, ...] = field(default=(), repr=False)
    """The offset at which each page begins, if the file has pages."""
    unread: tuple[Unread, ...] = ()
    plain: str | None = field(default=None, repr=False)
    """What the model reads in place of `text`: the same, with spaces for its markup."""

    def page_at(self, offset: int) -> int | None:
        """Counted from 1. None if the file has no pages."""
        return bisect_right(self.page_starts, offset) or None

    def line_at(self, offset: int) -> int | None:
        """The line of `text`, counted from 1. None if the file has pages."""
        if self.page_starts:
            return None
        feeds, returns, both = (self.text.count(end, 0, offset) for end in ("\n", "\r", "\r\n"))
        return 1 + feeds + returns - both
