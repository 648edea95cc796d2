"""Several models that read as one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from quoth.engine.streams import failing_last
from quoth.reading.decoding import Selection
from quoth.reading.model import Source
from quoth.reading.rules import Rule
from quoth.reading.spans import Reading


@dataclass(frozen=True)
class Ensemble:
    """Its members may be of any family, since they are joined as spans of characters."""

    names: tuple[str, ...]
    members: tuple[Source, ...]
    rule: Rule
    turn: int
    """How many questions a member reads before the next has the cores."""

    @property
    def precision(self) -> str:
        """The members' arithmetic, such as "int8" or "float32+int8"."""
        return "+".join(sorted({member.precision for member in self.members}))

    def rewindowed(self, **changes: int | None) -> "Ensemble":
        """Every member, reading in other windows."""
        return replace(self, members=tuple(m.rewindowed(**changes) for m in self.members))

    def read(
        self, pairs: Iterable[tuple[str, str]], pool: Selection | None = None
    ) -> Iterator[Reading]:
        """A reading for each question and context, lazily and in order."""
        with failing_last(pairs) as source:
            while turn := list(islice(source, self.turn)):
                found: list[list[Reading]] = [[] for _ in turn]
                waiting = list(range(len(turn)))
                for member in self.members:
                    readings = member.read((turn[index] for index in waiting), pool)
                    for index, reading in zip(waiting, readings, strict=True):
                        found[index].append(reading)
                    waiting = [index for index in waiting if self.rule.asks_next(found[index][-1])]
                yield from map(self.rule.combine, found)
