"""`quoth.train`. This module needs no torch."""

import os
from pathlib import Path
from typing import Any

from quoth.data.labelled import DataFile, DataName
from quoth.errors import needs_extra
from quoth.training.monitor import Monitor, Outcome
from quoth.training.recipe import Recipe, load_recipe

FileName = str | os.PathLike[str]


def train(
    recipe: FileName | Recipe,
    *,
    train: DataName,
    out: FileName,
    dev: DataName | None = None,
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
        train=DataFile.named(train),
        dev=None if dev is None else DataFile.named(dev),
        out=Path(out),
        resume=resume,
        overwrite=overwrite,
    )
    return run(request, monitor or Monitor())
