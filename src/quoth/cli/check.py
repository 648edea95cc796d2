"""quoth check"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.cli import options
from quoth.cli.terminal import note, printable
from quoth.storage import refuse_overwriting


def check(
    data: options.Data,
    other: Annotated[
        Path | None, Argument(metavar="OTHER", help="A second file, to look for overlap with.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Write the repaired set: .json for SQuAD JSON, or .jsonl.")
    ] = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Show what a labelled file holds and what is wrong with it, and repair its offsets.

    Examples:
      quoth check labels.xlsx --out labels.json
      quoth check train.json test.json
    """
    from quoth.data.labelled import read_examples
    from quoth.data.squad_writing import write_examples
    from quoth.evaluation import checking

    files = [options.data_file(name, columns) for name in (data, other) if name]
    examples, *others = map(read_examples, files)
    checked = checking.check(examples)
    shared = checking.overlap(examples, others[0]) if others else None
    if out:
        documents = {example.file for example in examples if example.file}
        refuse_overwriting([*(file.path for file in files), *documents], [out])
        write_examples(out, checked.repaired)
        note(f"wrote {len(checked.repaired)} of {len(examples)} questions to {out}")
    if as_json:
        problems = {"problems": list(map(asdict, checked.problems))}
        print(
            json.dumps(
                checked.counts | problems | ({"overlap": shared} if shared else {}), indent=2
            )
        )
        return
    for problem in checked.problems:
        print(printable(f"{problem.place} (id {problem.id}): {problem.kind}: {problem.detail}"))
    print(
        "\n" * bool(checked.problems)
        + "\n".join(f"{k:<14}{n:>9}" for k, n in checked.counts.items())
    )
    for what, ids in (shared or {}).items():
        have = "are" if what == "questions" else "have a context that is"
        some = f": {', '.join(ids[:5])}{', ...' if ids[5:] else ''}" if ids else ""
        print(printable(f"{len(ids)} questions {have} also in {other}{some}"))
