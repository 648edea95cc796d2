"""Finds the sentence around a span, to show an answer in its place."""

import re

FURTHEST = 300

_BREAK = re.compile(
    r"""
    (?<!\b[A-Z]) (?<!\b(?:Mr|Ms|Dr|St|No|vs|al)) (?<!\bMrs)  # not an initial or a title
    [.!?] ["'\u201d\u2019)\]]* (?=\s+[^\sa-z])
    | [\u3002\uff01\uff1f]
    | \n (?=[ \t\r]*\n | [ \t]*[-*\u2022\#][ \t])  # a blank line, a list item or a heading
    """,
    re.VERBOSE,
)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The bounds of the sentences that the span touches, within a few lines of it."""
    left, right = max(0, start - FURTHEST), min(len(text), end + FURTHEST)
    for match in _BREAK.finditer(text, left, right):
        if match.end() <= start:
            left = match.end()
        elif match.end() >= end:
            right = match.end()
            break
    before, after = text[left:start], text[end:right]
    return start - len(before.lstrip()), end + len(after.rstrip())
