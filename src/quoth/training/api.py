"""`quoth.train`, and what a run tells its caller. This module needs no torch."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.errors import needs_extra
from quoth.training.recipe import Recipe, load_recipe

FileName = str | os.PathLike[str]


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


def train(
    recipe: FileName | Recipe,
    *,
    train: FileName,
    out: FileName,
    dev: FileName | None = None,
    resume: bool = False,
    overwrite: bool = False,
    monitor: Monitor | None = None,
    **settings: Any,
) -> Outcome | None:
    """Train a reader into the folder `out`. `settings` override those of a named recipe.

    Under torchrun, every process but the first returns None.
    """
    if not isinstance(recipe, Recipe):
        plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in settings.items()}
        recipe = load_recipe(os.fspath(recipe), plain)
    elif settings:
        raise TypeError("settings apply to a recipe's name or file, not to a loaded Recipe")
    with needs_extra("train", "training"):
        from quoth.training.run import Request, run
    request = Request(
        recipe=recipe,
        train=Path(train),
        dev=None if dev is None else Path(dev),
        out=Path(out),
        resume=resume,
        overwrite=overwrite,
    )
    return run(request, monitor or Monitor())
