"""The ways that the report groups questions, and the kinds of error."""

import re
from bisect import bisect_left
from collections.abc import Callable

from quoth.data.example import Example
from quoth.evaluation.metric import Mark
from quoth.evaluation.report.runs import Result

QUESTION_WORDS = ("what", "who", "when", "where", "which", "why", "how", "other")
ANSWER_LENGTHS = ("no answer", "1", "2", "3 to 5", "6 to 10", "over 10")
CONTEXT_LENGTHS = (
    "up to 100",
    "101 to 150",
    "151 to 200",
    "201 to 400",
    "401 to 1000",
    "over 1000",
)
ERROR_KINDS = ("wrong abstention", "false answer", "boundary", "wrong place", "missing")

_QUESTION_WORD = re.compile(r"\b(what|who|when|where|which|why|how)(?:m|se)?\b")


def question_word(example: Example) -> str:
    """The first one in the question, wherever it stands. "Whom" and "whose" count as "who"."""
    match = _QUESTION_WORD.search(example.question.lower())
    return match[1] if match else "other"


def answer_length(example: Example) -> str:
    """In words, of the first label."""
    words = max(1, len(example.labels[0].text.split())) if example.labels else 0
    return ANSWER_LENGTHS[bisect_left((0, 1, 2, 5, 10), words)]


def context_length(example: Example) -> str:
    """In words."""
    return CONTEXT_LENGTHS[bisect_left((100, 150, 200, 400, 1000), len(example.context.split()))]


SLICES: dict[str, tuple[Callable[[Example], str], tuple[str, ...]]] = {
    "question_word": (question_word, QUESTION_WORDS),
    "answer_length": (answer_length, ANSWER_LENGTHS),
    "context_length": (context_length, CONTEXT_LENGTHS),
}


def error_kind(example: Example, result: Result | None, marked: Mark) -> str | None:
    """None for an exact match. An answer that shares a word with a label has a boundary error,
    unless the offsets show that it lies somewhere else.
    """
    if marked.exact:
        return None
    if result is None:
        return "missing"
    if not result.text:
        return "wrong abstention"
    if not example.labels:
        return "false answer"
    placed = [(label.start, len(label.text)) for label in example.labels if label.start is not None]
    if result.start is None or not placed:
        return "boundary" if marked.f1 else "wrong place"
    start, end = result.start, result.start + len(result.text)
    return (
        "boundary" if any(start < at + size and at < end for at, size in placed) else "wrong place"
    )
