"""quoth report"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.cli import options
from quoth.cli.terminal import note, with_progress
from quoth.errors import InputError, needs_extra


def report(
    data: options.Data,
    runs: Annotated[
        list[str],
        Argument(metavar="RUN", help="Models, candidates, prediction files or training folders."),
    ],
    out: Annotated[Path | None, Option(help="The HTML file to write.")] = None,
    no_text: Annotated[
        bool, Option("--no-text", help="Leave out the questions, contexts and answers.")
    ] = False,
    raw: options.Raw = False,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Compare runs and explain their errors, in one self-contained page.

    Example:
      quoth report my-labels.json fast my-reader --out report.html
    """
    from quoth.data.labels import with_true_offsets
    from quoth.evaluation.answering import read_labelled, saved_file, short_names
    from quoth.evaluation.report.error_list import error_list
    from quoth.evaluation.report.figures import figures
    from quoth.evaluation.report.runs import open_run
    from quoth.storage import atomic_file, refuse_overwriting

    if out is None and not as_json:
        raise InputError("there is nothing to make; give --out report.html, or --json")
    examples = with_true_offsets(read_labelled(options.data_file(data, columns)))
    if out is not None:
        named = {*map(saved_file, runs), *(example.file for example in examples)}
        refuse_overwriting([data, *map(Path, runs), *filter(None, named)], [out])
        with needs_extra("report", "the report's page"):
            from quoth.evaluation.report.page import render
    with atomic_file(out) if out else nullcontext() as file:
        opened = [
            open_run(run, name, examples, raw=raw, progress=with_progress)
            for run, name in zip(runs, short_names(runs), strict=True)
        ]
        numbers = figures(examples, opened)
        if file:
            errors = None if no_text else error_list(examples, opened)
            file.write(render(data.name, numbers, errors).encode(errors="replace"))
    if as_json:
        print(json.dumps(numbers, indent=2))
    if out:
        note(f"wrote {out}")
