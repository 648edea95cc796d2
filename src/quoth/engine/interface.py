"""What the rest of quoth knows about an engine."""

from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Inputs = dict[str, NDArray[Any]]
"""One unpadded window, as the arrays that its network takes. There is no batch axis."""

Precision = Literal["int8", "float32"]
Head = Literal["linear", "multiplicative"]


class Engine(Protocol):
    """Turns one window into logits. Any number of threads may call it at once."""

    @property
    def precision(self) -> str:
        """The arithmetic that is really in use."""

    @property
    def streams(self) -> int:
        """How many calls at once keep it busy."""

    def run(self, inputs: Inputs, *, alone: bool) -> Floats:
        """Return [tokens, 2] start and end logits.

        `alone` says that the caller has no other window to run, so this one may take every core.
        It changes the speed, never the result.
        """
