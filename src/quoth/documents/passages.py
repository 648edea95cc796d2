"""Cuts a text into passages of a paragraph or so, at its own boundaries."""

import re
from collections.abc import Iterator

from quoth.documents.scripts import VISIBLE

# In characters. The longest still fits one window of 384 tokens beside its question.
SHORTEST, USUAL, LONGEST = 300, 800, 1400
MOST_OVERLAP = 250

_SENTENCE_END = r"""(?:[.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs|al)\.)["'\u201d\u2019)\]]*)"""
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n|\r\r|[\f\u2029]")
_LINE_AND_SENTENCE_END = re.compile(rf"{_SENTENCE_END}[^\S\r\n]*[\r\n]|[\u3002\uff01\uff1f][\r\n]")
_BREAK = re.compile(rf"{_SENTENCE_END}\s+(?=[^\sa-z])|[\u3002\uff01\uff1f\u0964\u061f]")
_LINE_END, _SPACE = re.compile(r"[\r\n]"), re.compile(r"\s")
_HEADING = re.compile(r"[^\n]{0,100}[^\s.!?\u3002|\"\u201d)]\s*")


def split_passages(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each passage. Together they hold every visible character.

    Short paragraphs are joined, and a heading stays with what follows it. A long paragraph is
    cut between sentences, or else lines or words, and its parts overlap so that no answer is cut.
    """
    at = 0
    while visible := VISIBLE.search(text, at):
        start = visible.start()
        end = _paragraph_end(text, start)
        if end is None:
            end = _nearest_break(text, start + USUAL, start + SHORTEST, start + LONGEST - SHORTEST)
            at = _nearest_break(text, end - MOST_OVERLAP // 2, end - MOST_OVERLAP, end - 30)
        else:
            at = end
        yield start, start + len(text[start:end].rstrip())


def _paragraph_end(text: str, start: int) -> int | None:
    limit = start + LONGEST
    for match in _PARAGRAPH_END.finditer(text, start + SHORTEST, limit):
        last_line = text[start : match.start()].rstrip().rpartition("\n\n")[2]
        if not _HEADING.fullmatch(last_line.rpartition("\n\r\n")[2]):
            return match.start()
    if limit >= len(text):
        return len(text)
    line = _LINE_AND_SENTENCE_END.search(text, start + 3 * SHORTEST // 2, limit)
    return line.end() if line else None


def _nearest_break(text: str, wanted: int, least: int, most: int) -> int:
    for pattern in (_BREAK, _LINE_END, _SPACE):
        if places := [match.end() for match in pattern.finditer(text, least, most)]:
            return min(places, key=lambda place: abs(place - wanted))
    return wanted
