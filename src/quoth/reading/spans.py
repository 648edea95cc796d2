"""What a model made of one question, in characters, so that any two models can be compared."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

KEPT = 5
"""The spans in a reading: enough to answer, and to vote. They may overlap."""


@dataclass(frozen=True)
class Span:
    """A possible answer. "No answer" is the empty span at 0."""

    text: str
    start: int
    end: int
    probability: float
    """P(start) P(end), each a softmax over one window's context tokens and "no answer"."""
    logit: float
    """The sum of the start and end logits."""

    @property
    def wording(self) -> str:
        """Equal for spans that say the same thing, apart from case and spacing."""
        return " ".join(self.text.lower().split())


@dataclass(frozen=True)
class Extent:
    """How many of a text's passages were read."""

    read: int
    total: int


@dataclass(frozen=True)
class Reading:
    """A question's best spans, best first and all differently worded, and "no answer"."""

    spans: tuple[Span, ...]
    no_answer: Span
    pool: tuple[Span, ...] = ()
    """A longer list, if one was asked for."""
    members: tuple["Reading", ...] = ()
    """In an ensemble, the readings of the members that were asked."""
    extent: Extent | None = None
    """How much was read, if passages were ranked. None if every window was read."""

    def doubt(self, span: Span | None = None) -> float:
        """The probability of no answer against one span alone, by default the best."""
        if not self.spans:
            return 1.0
        both = self.no_answer.probability + (span or self.spans[0]).probability
        return self.no_answer.probability / both if both else 1.0


def best_first(spans: Iterable[Span]) -> Iterator[Span]:
    """By falling probability, with only the best place for each wording."""
    return distinct(sorted(spans, key=lambda span: -span.probability))


def distinct(spans: Iterable[Span]) -> Iterator[Span]:
    """The first span of each wording."""
    seen = set()
    for span in spans:
        if (wording := span.wording) not in seen:
            seen.add(wording)
            yield span


def apart(spans: Iterable[Span]) -> Iterator[Span]:
    """Each span that overlaps no earlier one that was kept."""
    kept: list[Span] = []
    for span in spans:
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
            yield span
