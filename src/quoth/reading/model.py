"""One network with its tokenizer: questions and contexts in, readings out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from quoth.engine.interface import Engine, Floats, Inputs
from quoth.engine.streams import run_in_order
from quoth.reading.decoding import Scores, Selection, gather
from quoth.reading.spans import Reading
from quoth.reading.tokens import Tokenizer
from quoth.reading.windows import Window, Windowing, cut_windows


class Source(Protocol):
    """Where readings come from: one model, or an ensemble."""

    @property
    def precision(self) -> str:
        """The arithmetic that is really in use."""

    def rewindowed(self, **changes: int | None) -> "Source":
        """The same, reading in other windows."""

    def read(
        self, pairs: Iterable[tuple[str, str]], pool: Selection | None = None
    ) -> Iterator[Reading]:
        """A reading for each question and context, lazily and in order."""


@dataclass(frozen=True)
class Model:
    """Everything between a user's text and the spans found in it."""

    tokenizer: Tokenizer
    engine: Engine
    windowing: Windowing
    longest_window: int | None

    def __post_init__(self) -> None:
        self.windowing.check(self.tokenizer, self.longest_window)

    @property
    def precision(self) -> str:
        """The arithmetic that is really in use."""
        return self.engine.precision

    def rewindowed(self, **changes: int | None) -> "Model":
        """The same network, reading in other windows."""
        return replace(self, windowing=self.windowing.changed(**changes))

    def read(
        self, pairs: Iterable[tuple[str, str]], pool: Selection | None = None
    ) -> Iterator[Reading]:
        """A reading for each question and context, lazily and in order."""
        windows = (
            window
            for question, context in pairs
            for window in cut_windows(self.tokenizer, self.windowing, question, context)
        )
        results = run_in_order(self.engine, windows, self._pack)
        scored = (
            (w, Scores(w, self._at_slots(w, logits), self.windowing)) for w, logits in results
        )
        return gather(scored, pool)

    def logits(self, window: Window) -> Floats:
        """One window's start and end logits: of "no answer", then of each context token."""
        return self._at_slots(window, self.engine.run(self._pack(window), alone=True))

    def _pack(self, window: Window) -> Inputs:
        return self.tokenizer.pack(window.question, window.tokens.ids)

    def _at_slots(self, window: Window, logits: Floats) -> Floats:
        return logits[self.tokenizer.slots(len(window.question), len(window.tokens))]
