"""Cuts labelled questions into windows, and says where in each the answer lies."""

import functools
import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from quoth.data.example import Example
from quoth.reading.tokens import Tokenizer, Tokens
from quoth.reading.windows import Window, Windowing, slide, split_context, split_question

NO_ANSWER = (0, 0)


@dataclass(frozen=True, slots=True)
class Item:
    """A window, and the slots of its answer's first and last token. Slot 0 is "no answer"."""

    window: Window
    target: tuple[int, int] | None
    """None if the question has an answer that no window holds whole."""

    def __len__(self) -> int:
        return len(self.window.question) + len(self.window.tokens)


def label_windows(
    examples: Iterable[Example], tokenizer: Tokenizer, windowing: Windowing
) -> Iterator[list[Item]]:
    """Each question's windows: the very ones that `ask` would read."""

    # Windows are views of their context's tokens, so a context is held once for all its questions.
    @functools.cache
    def tokens_of(context: str) -> Tokens:
        return functools.reduce(operator.add, split_context(tokenizer, context))

    for example in examples:
        tokens = tokens_of(example.context)
        answers = list(token_spans(example, tokens))
        question = split_question(tokenizer, windowing, example.question)
        items, at = [], 0
        for window in slide(tokenizer, windowing, question, example.context, [tokens]):
            size = len(window.tokens)
            inside = ((s - at + 1, e - at + 1) for s, e in answers if at <= s and e < at + size)
            items.append(Item(window, next(inside, NO_ANSWER)))
            at += size - windowing.overlap
        if example.labels and all(item.target == NO_ANSWER for item in items):
            items = [Item(item.window, None) for item in items]
        yield items


def token_spans(example: Example, tokens: Tokens) -> Iterator[tuple[int, int]]:
    """The first and last token of each label that has an offset."""
    starts, ends = tokens.offsets.T
    for label in example.labels or ():
        if label.start is not None:
            touched = np.flatnonzero(
                (ends > label.start) & (starts < label.start + len(label.text))
            )
            if len(touched):
                yield int(touched[0]), int(touched[-1])
