"""What a run tells its caller, as it goes and at its end."""

import logging
from dataclasses import dataclass
from pathlib import Path


class Monitor:
    """Hears how a run is going. This one passes its notes to the "quoth" logger."""

    def note(self, message: str) -> None:
        """Something that the user should know."""
        logging.getLogger("quoth").info(message)

    def step(self, *, progress: float, loss: float, rate: float, seconds_left: float) -> None:
        """A step has ended. `progress` runs from 0 to 1; `rate` is in examples a second."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a finished run made."""

    folder: Path
    steps: int
    examples_seen: int
    minutes: float
    best_step: int
    """0 if the starting weights were better than any that followed."""
    precision: str
    before: dict[str, float] | None
    """The starting model's dev scores, when the run continued from one."""
    after: dict[str, float]
    """The best weights' scores on the same questions."""
    exported: dict[str, float]
    """The saved folder's raw scores on all of dev."""
    calibrated: dict[str, float]
    """The same with its fitted threshold and confidence, cross-validated."""
