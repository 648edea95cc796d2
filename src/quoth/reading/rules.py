"""The ways to combine members' readings. Live ensembles and saved candidates share them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, get_args

from quoth.errors import InputError
from quoth.reading.checks import check_probability
from quoth.reading.spans import KEPT, Reading, Span, best_first, distinct

RuleName = Literal["max-pair", "vote", "cascade"]


@dataclass(frozen=True)
class Rule:
    """How an ensemble's members are joined."""

    name: RuleName
    weights: tuple[float, ...] | None = None
    """The vote's, one for each member. None means equal."""
    cut_off: float | None = None
    """The cascade asks its next member when the last was less sure than this."""

    def check(self, members: int) -> None:
        """Refuse what does not fit the rule, or this many members."""
        if self.name not in get_args(RuleName):
            raise InputError(f"there is no rule {self.name!r}; use {', '.join(get_args(RuleName))}")
        if self.weights is not None:
            if len(self.weights) != members:
                raise InputError(
                    f"there are {len(self.weights)} weights for {members} members; give one each"
                )
            if self.name != "vote":
                raise InputError(f"{self.name} has no weights; leave them out, or use vote")
            if not all(0 <= weight < math.inf for weight in self.weights) or not any(self.weights):
                raise InputError("weights must be finite, not negative and not all 0")
        if self.cut_off is not None:
            check_probability("the cut-off", self.cut_off)
            if self.name != "cascade":
                raise InputError(f"{self.name} has no cut-off; leave it out, or use cascade")

    def asks_next(self, last: Reading) -> bool:
        """Whether another member is asked after the one that read this."""
        return self.cut_off is None or sureness(last) < self.cut_off

    def combine(self, readings: Sequence[Reading]) -> Reading:
        """The ensemble's reading. Those of members that a cascade would not ask are ignored."""
        stop = next((n for n, r in enumerate(readings, 1) if not self.asks_next(r)), len(readings))
        asked = tuple(readings[:stop])
        weights = self.weights or (1.0,) * len(asked)
        spans, no_answer = vote(asked, weights) if self.name == "vote" else max_pair(asked)
        pool: tuple[Span, ...] = ()
        if spans and (further := [span for reading in asked for span in reading.pool]):
            # What the rule ranked comes first; the members' other spans follow, none above those.
            floor = spans[-1].probability
            rest = (replace(s, probability=min(s.probability, floor)) for s in best_first(further))
            pool = tuple(distinct([*spans, *rest]))
        return Reading(spans, no_answer, pool, asked, asked[0].extent)


def sureness(reading: Reading) -> float:
    """The raw probability of a reading's best choice, be it a span or no answer."""
    return max(span.probability for span in (*reading.spans[:1], reading.no_answer))


def max_pair(readings: Sequence[Reading]) -> tuple[tuple[Span, ...], Span]:
    """Every span, and no answer, has the highest probability that any member gives it."""
    spans = best_first(span for reading in readings for span in reading.spans)
    no_answer = max((reading.no_answer for reading in readings), key=lambda s: s.probability)
    return tuple(map(_on_own_scale, islice(spans, KEPT))), _on_own_scale(no_answer)


def vote(readings: Sequence[Reading], weights: Sequence[float]) -> tuple[tuple[Span, ...], Span]:
    """The members' ballots, scaled by their weights and added up by answer text."""
    votes = [
        replace(span, probability=span.probability * weight / sum(weights))
        for reading, weight in zip(readings, weights, strict=True)
        for span in ballot(reading)
    ]
    totals: dict[str, Span] = {}
    for span in sorted(votes, key=lambda span: -span.probability):  # the strongest gives the place
        first = totals.setdefault(span.text, replace(span, probability=0.0))
        totals[span.text] = replace(
            first, probability=min(1.0, first.probability + span.probability)
        )
    no_answer = totals.pop("")
    spans = islice(best_first(totals.values()), KEPT)
    return tuple(map(_on_own_scale, spans)), _on_own_scale(no_answer)


def ballot(reading: Reading) -> list[Span]:
    """A member's five answers, no answer among them, with a softmax of their logits."""
    listed = [*reading.spans[: KEPT - 1], reading.no_answer]
    highest = max(span.logit for span in listed)
    shares = [math.exp(span.logit - highest) for span in listed]
    return [replace(s, probability=x / sum(shares)) for s, x in zip(listed, shares, strict=True)]


def _on_own_scale(span: Span) -> Span:
    """Members' logits do not compare. These do, so an ensemble can be a member in turn."""
    return replace(span, logit=math.log(max(span.probability, 1e-300)))
