"""Cuts a context of any length into overlapping windows, holding only a few at a time."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from quoth.documents.scripts import VISIBLE
from quoth.errors import InputError, QuothWarning
from quoth.reading.checks import check_count
from quoth.reading.tokens import Ids, Tokenizer, Tokens

# The context is tokenized in pieces of about this many characters, cut where a word ends.
PIECE = 20_000
_WORD_END = re.compile(r"(?<=\S)\s")
# What the overlap must leave of a window, for a short question and a step forward.
_LEAST_SPARE = 16
_MOST_CHARACTERS_PER_TOKEN = 100


@dataclass(frozen=True, kw_only=True)
class Windowing:
    """How much a model reads at once, all in its own tokens."""

    window: int = 384
    overlap: int = 128
    max_question_tokens: int = 64
    max_answer_tokens: int = 30

    def changed(self, **changes: int | None) -> "Windowing":
        """With the changes that are not None. A smaller window shrinks the overlap with it."""
        given = {
            name: check_count(name, value, least=0 if name == "overlap" else 1)
            for name, value in changes.items()
            if value is not None
        }
        if given.get("window", self.window) < self.window:
            given.setdefault("overlap", min(self.overlap, given["window"] // 3))
        return replace(self, **given)

    def check(self, tokenizer: Tokenizer, longest: int | None) -> None:
        """Refuse windows that the model cannot take, or that would never move forward."""
        if longest is not None and self.window > longest:
            raise InputError(
                f"a window of {self.window} tokens is more than this model reads; "
                f"use at most {longest}"
            )
        most = self.window - tokenizer.overhead(0) - _LEAST_SPARE
        if self.overlap > most:
            way_out = f"an overlap of at most {most} or " if most >= 0 else ""
            raise InputError(
                f"an overlap of {self.overlap} tokens does not fit a window of {self.window}; "
                f"use {way_out}a larger window"
            )


@dataclass(frozen=True)
class Window:
    """A question and as much of its context as the network takes."""

    question: Ids
    tokens: Tokens
    context: str
    is_first: bool
    is_last: bool


def cut_windows(
    tokenizer: Tokenizer, windowing: Windowing, question: str, context: str
) -> Iterator[Window]:
    """At least one window; together they hold every token of the context."""
    asked = split_question(tokenizer, windowing, question)
    return slide(tokenizer, windowing, asked, context, split_context(tokenizer, context))


def split_question(tokenizer: Tokenizer, windowing: Windowing, question: str) -> Ids:
    """The question's tokens, with its spaces tidied and its length cut to fit."""
    spare = windowing.window - windowing.overlap - tokenizer.overhead(0)
    limit = windowing.max_question_tokens
    if tokenizer.overhead(limit) > tokenizer.overhead(0):  # it shares the window with the context
        limit = min(limit, spare * 3 // 4)
    longest = (limit + 1) * _MOST_CHARACTERS_PER_TOKEN
    if tokenizer.verbatim and len(question) <= longest:
        ids = tokenizer.split(question).ids
        if len(ids) <= limit:
            return ids
    ids = tokenizer.split(" ".join(question.split(maxsplit=limit + 1)[: limit + 1])[:longest]).ids
    if len(ids) > limit:
        note = f"a long question was cut to its first {limit} tokens"
        warnings.warn(note, QuothWarning, stacklevel=2)
    return ids[:limit]


def split_context(tokenizer: Tokenizer, context: str) -> Iterator[Tokens]:
    """The context's tokens, a piece at a time."""
    first = VISIBLE.search(context)
    start = first.start() if first else 0
    while start < len(context):
        cut = _WORD_END.search(context, start + PIECE, start + 2 * PIECE)
        end = cut.start() if cut else start + 2 * PIECE
        tokens = tokenizer.split(context[start:end])
        yield Tokens(tokens.ids, tokens.offsets + start)
        start = end


def slide(
    tokenizer: Tokenizer,
    windowing: Windowing,
    question: Ids,
    context: str,
    pieces: Iterable[Tokens],
) -> Iterator[Window]:
    """Windows over a context that is already in tokens."""
    room = windowing.window - tokenizer.overhead(len(question))
    held, is_first = None, True
    for piece in pieces:
        held = piece if held is None else held + piece
        while len(held) > room:
            yield Window(question, held[:room], context, is_first, is_last=False)
            held, is_first = held[room - windowing.overlap :], False
    assert held is not None, "blank contexts are refused earlier"
    yield Window(question, held, context, is_first, is_last=True)
