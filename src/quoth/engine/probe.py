"""Checks an int8 graph against float32, for this model and on this processor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from quoth.engine.interface import Engine, Floats, Inputs

# Sound graphs measure 0.01 to 0.04.
MOST_ERROR = 0.12
HIGHEST = 16


@dataclass(frozen=True)
class Probe:
    """A few windows, float32's logits for them, and how int8 did where it was built."""

    windows: Sequence[Inputs]
    exact: Sequence[Floats]
    first_as_built: Floats
    error_as_built: float

    @classmethod
    def record(cls, windows: Sequence[Inputs], exact: Engine, rounded: Engine) -> Self:
        """Run both graphs on windows that the int8 one was not tuned on."""
        wanted, got = _logits(exact, windows), _logits(rounded, windows)
        return cls(windows, wanted, got[0], _error(got, wanted))

    def passes(self, rounded: Engine) -> bool:
        """Whether the graph is sound here.

        A processor that repeats the builder's logits on one short window is spared the others.
        """
        (first,) = _logits(rounded, self.windows[:1])
        if np.allclose(first, self.first_as_built, rtol=0, atol=1e-4):
            return self.error_as_built <= MOST_ERROR
        return _error([first, *_logits(rounded, self.windows[1:])], self.exact) <= MOST_ERROR

    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers."""
        return {
            "windows": [{name: ids.tolist() for name, ids in w.items()} for w in self.windows],
            "exact": [logits.tolist() for logits in self.exact],
            "first_as_built": self.first_as_built.tolist(),
            "error_as_built": self.error_as_built,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The reverse of `to_json`."""
        return cls(
            [{name: np.array(ids) for name, ids in w.items()} for w in stored["windows"]],
            [np.array(logits, np.float32) for logits in stored["exact"]],
            np.array(stored["first_as_built"], np.float32),
            stored["error_as_built"],
        )


def _logits(engine: Engine, windows: Sequence[Inputs]) -> list[Floats]:
    return [engine.run(window, alone=True) for window in windows]


def _error(got: Sequence[Floats], wanted: Sequence[Floats]) -> float:
    """The error in the logits that could make an answer, as a share of the spread of all.

    Those are each window's highest, by either graph. NaN stays NaN, and so fails.
    """
    errors = []
    for ours, exact in zip(got, wanted, strict=True):
        highest = np.argsort(np.maximum(ours, exact), axis=0)[-HIGHEST:]
        errors.append(np.take_along_axis(ours - exact, highest, axis=0))
    return float(np.std(np.concatenate(errors)) / max(float(np.concatenate(wanted).std()), 1e-6))
