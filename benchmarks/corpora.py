"""Long texts made from labelled sets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from quoth.data.example import Example, Label

PAGE = 3000
"""Characters: about 500 words."""


def whole_articles(examples: Sequence[Example]) -> list[Example]:
    """Each question with all the paragraphs of its article as its context."""
    paragraphs: dict[str, dict[str, None]] = {}
    for example in examples:
        paragraphs.setdefault(example.document, {})[example.context] = None
    articles = {title: "\n\n".join(own) for title, own in paragraphs.items()}
    return [
        replace(e, context=articles[e.document], labels=tuple(Label(a.text) for a in e.labels))
        for e in examples
    ]


def split_for_tuning(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Every third long text served to tune the search. Scores come from the others."""

    def name(example: Example) -> str:
        return example.document if "[" not in example.document else example.context

    tuning = set(sorted(set(map(name, examples)))[::3])
    return (
        [example for example in examples if name(example) in tuning],
        [example for example in examples if name(example) not in tuning],
    )


def pages_of_text(count: int, filler: Sequence[Example], middle: str) -> str:
    """The filler's paragraphs, over again if need be, with one more halfway through."""
    paragraphs, size = [], 0
    source = cycle(dict.fromkeys(example.context for example in filler))
    while size < count * PAGE:
        paragraphs.append(next(source))
        size += len(paragraphs[-1]) + 2
    paragraphs.insert(len(paragraphs) // 2, middle)
    return "\n\n".join(paragraphs)
