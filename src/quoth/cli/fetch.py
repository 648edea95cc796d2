"""quoth fetch"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.cli.terminal import note, printable


def fetch(
    model: Annotated[
        str | None, Argument(metavar="[MODEL]", help="A preset, a hub name or a folder.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Write a folder that answers with no network and no cache.")
    ] = None,
    revision: Annotated[str | None, Option(help="A hub branch, tag or commit.")] = None,
) -> None:
    """Download a model and build its graph, into the cache or into a folder of its own.

    Example:
      quoth fetch fast --out models/fast
    """
    from quoth.reading.copying import copy_model
    from quoth.reading.loading import load
    from quoth.reading.places import locate
    from quoth.storage import atomic_folder

    if out is None:
        load(model, revision=revision)
        note(f"{model or 'the default model'} is ready, and needs no network from now on")
        return
    with atomic_folder(out) as draft:
        copy_model(locate(model, revision), draft, offline=True)
    print(printable(str(out)))
