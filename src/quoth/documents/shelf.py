"""Texts laid end to end, so that one offset names a place in any of them."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from quoth.documents.passages import split_passages
from quoth.documents.ranking import Ranker
from quoth.documents.scripts import has_more_words

LONG = 1000
"""A text of more words than this is searched, and not read whole."""

Bounds = tuple[int, int]


class Shelf:
    """One or more texts, none of them blank. They are split and ranked only when that is needed."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._starts = [0, *accumulate(len(text) for text in texts)]

    @cached_property
    def is_long(self) -> bool:
        """Whether it is too much to read as one context."""
        return len(self.texts) > 1 or has_more_words(self.texts[0], LONG)

    @property
    def wholes(self) -> list[Bounds]:
        """Where each text lies."""
        return list(zip(self._starts, self._starts[1:], strict=False))

    @cached_property
    def passages(self) -> list[Bounds]:
        """Where each passage lies. None crosses from one text into the next."""
        return [
            (base + start, base + end)
            for base, text in zip(self._starts, self.texts, strict=False)
            for start, end in split_passages(text)
        ]

    @cached_property
    def ranker(self) -> Ranker:
        """Ranks `passages`."""
        return Ranker(map(self.text_at, self.passages))

    def locate(self, offset: int) -> tuple[int, int]:
        """The number of the text that holds an offset, and the offset within that text."""
        number = bisect_right(self._starts, offset) - 1
        return number, offset - self._starts[number]

    def text_at(self, bounds: Bounds) -> str:
        """The text between two offsets."""
        number, start = self.locate(bounds[0])
        return self.texts[number][start : start + bounds[1] - bounds[0]]
