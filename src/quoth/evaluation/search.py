"""Chooses an ensemble's members, weights or cut-off on labelled questions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.data.example import Example
from quoth.evaluation.metric import mark
from quoth.reading.deciding import RAW
from quoth.reading.rules import Rule, RuleName, ballot, sureness
from quoth.reading.spans import Reading

MOST_VOTES = 12
_CUT_OFFS_TRIED = 20


@dataclass(frozen=True)
class Choice:
    """Some of the members, by position, and the rule that joins them."""

    members: tuple[int, ...]
    rule: Rule

    def combine(self, readings: Sequence[Reading]) -> Reading:
        """The ensemble's reading of one question, from those of all the members."""
        return self.rule.combine([readings[index] for index in self.members])


@dataclass(frozen=True)
class Search:
    """Tables of every member's results, so that trying a choice takes milliseconds."""

    examples: Sequence[Example]
    readings: Sequence[Sequence[Reading]]
    """For each question, every member's reading."""

    def members_and_weights(self, name: RuleName, known: Sequence[int]) -> Choice:
        """Add, again and again, the member that helps F1 most, and keep the best stage.

        A voter may be added more than once, which is its weight (Caruana et al., 2004).
        """
        size = len(self.readings[0])
        f1_of = self._vote_f1 if name == "vote" else self._max_pair_f1
        counts, stages = np.zeros(size, int), []
        for _ in range(MOST_VOTES if name == "vote" else size):
            allowed = [m for m in range(size) if name == "vote" or not counts[m]]
            tried = [counts + np.eye(size, dtype=int)[member] for member in allowed]
            stages.append(max(((f1_of(c)[known].sum(), c) for c in tried), key=lambda t: t[0]))
            counts = stages[-1][1]
        _, counts = max(stages, key=lambda stage: stage[0])
        members = tuple(np.flatnonzero(counts).tolist())
        weights = tuple(float(counts[member] // math.gcd(*counts)) for member in members)
        return Choice(members, Rule(name, weights if name == "vote" else None))

    def cut_off(self, most_passed_on: float, known: Sequence[int]) -> Choice:
        """Of the cascades that pass on at most that share, the cheapest with the best F1."""
        sure, f1 = (table[known] for table in self._own_choices)

        def total(cut_off: float) -> float:
            passed_on = np.cumprod(sure[:, :-1] < cut_off, axis=1)
            asked = np.column_stack([np.ones(len(sure)), passed_on])
            return float(f1[np.arange(len(sure)), (sure * asked).argmax(axis=1)].sum())

        shares = np.linspace(0, most_passed_on, _CUT_OFFS_TRIED + 1)
        cut_offs = np.quantile(sure[:, 0], shares, method="lower").tolist() if known else [0.5]
        return Choice(
            tuple(range(sure.shape[1])), Rule("cascade", cut_off=max(cut_offs, key=total))
        )

    def _max_pair_f1(self, counts: NDArray[Any]) -> NDArray[Any]:
        sure, f1 = self._own_choices
        return f1[np.arange(len(f1)), (sure * (counts > 0)).argmax(axis=1)]  # type: ignore[no-any-return]

    def _vote_f1(self, counts: NDArray[Any]) -> NDArray[Any]:
        votes, f1 = self._ballots
        return f1[np.arange(len(f1)), (votes @ counts).argmax(axis=1)]  # type: ignore[no-any-return]

    @cached_property
    def _own_choices(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """[questions, members]: how sure each is of its best choice, and that choice's F1."""
        rows = list(zip(self.examples, self.readings, strict=True))
        f1 = [[mark(example, RAW.decide(r).text).f1 for r in row] for example, row in rows]
        return np.array([list(map(sureness, row)) for row in self.readings]), np.array(f1)

    @cached_property
    def _ballots(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """[questions, texts, members] votes, and [questions, texts] F1."""
        size = len(self.readings[0])
        votes = np.zeros((len(self.readings), 4 * size + 1, size))
        f1 = np.zeros(votes.shape[:2])
        for index, (example, row) in enumerate(zip(self.examples, self.readings, strict=True)):
            texts: dict[str, int] = {}
            for member, reading in enumerate(row):
                for span in ballot(reading):
                    votes[index, texts.setdefault(span.text, len(texts)), member] = span.probability
            f1[index, : len(texts)] = [mark(example, text).f1 for text in texts]
        return votes, f1
