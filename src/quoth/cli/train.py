"""quoth train"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from quoth.cli import options
from quoth.cli.terminal import printable, score_table

if TYPE_CHECKING:
    from quoth.training.monitor import Outcome


def train(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A name from 'quoth recipes', or a TOML file.")
    ],
    train: Annotated[Path, Option(help=f"{options.FORMATS}; or squad2:train.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    dev: Annotated[
        Path | None, Option(help="[default: some documents held out of --train]")
    ] = None,
    encoder: Annotated[
        str | None, Option("--encoder", "--model", help="The encoder or reader to start from.")
    ] = None,
    word_vectors: Annotated[
        str | None, Option(help="GloVe or word2vec text. [default: download GloVe]")
    ] = None,
    max_steps: Annotated[int | None, Option(help="Fit the schedule to this many steps.")] = None,
    minutes: Annotated[float | None, Option(help="Fit the schedule to this much time.")] = None,
    device: Annotated[str | None, Option(help="cpu, cuda or mps. [default: the best]")] = None,
    threads: options.Threads = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override any setting.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue from the last checkpoint.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a model in --out.")] = False,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Train a reader, or fine-tune one on your own labels.

    Example:
      quoth train finetune --train my-labels.json --out my-reader
    """
    from quoth.cli.training_progress import TerminalMonitor
    from quoth.training import api
    from quoth.training.recipe import load_recipe, parse_assignments

    flags = {
        "encoder": encoder,
        "word_vectors": word_vectors,
        "max_steps": max_steps,
        "minutes": minutes,
        "device": device,
        "threads": threads,
    }
    given = {key: value for key, value in flags.items() if value is not None}
    chosen = load_recipe(recipe, parse_assignments(assignments or []) | given)
    with TerminalMonitor() as monitor:
        outcome = api.train(
            chosen,
            train=options.data_file(train, columns),
            dev=dev and options.data_file(dev, columns),
            out=out,
            resume=resume,
            overwrite=overwrite,
            monitor=monitor,
        )
    if outcome is not None:
        print(json.dumps(asdict(outcome), indent=2, default=str) if as_json else _summary(outcome))


def _summary(outcome: "Outcome") -> str:
    rows = {
        "before": outcome.before,
        f"after step {outcome.best_step}": outcome.after,
        f"saved, {outcome.precision}": outcome.exported,
        "calibrated, cross-validated": outcome.calibrated,
    }
    table = score_table({name: scores for name, scores in rows.items() if scores})
    spent = f"{outcome.steps} steps, {outcome.examples_seen} examples, {outcome.minutes:.1f} min"
    return f"{table}\nWrote {printable(str(outcome.folder))} ({spent})"
