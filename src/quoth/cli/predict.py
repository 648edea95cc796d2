"""quoth predict"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from quoth.cli import options
from quoth.cli.terminal import note, with_progress

if TYPE_CHECKING:
    from quoth.reading.setup import Setup

SOME_ROWS_FAILED = 3


@options.with_reader_options
def predict(
    setup: "Setup",
    data: options.Data,
    out: Annotated[
        Path | None,
        Option(help="Rows with answers: .jsonl, .csv, .xlsx or .parquet. Or .json for {id: text}."),
    ] = None,
    candidates: Annotated[
        Path | None,
        Option(help="Also save what ensembles and reports need, as JSON Lines (.gz to compress)."),
    ] = None,
    na_probs: Annotated[
        Path | None, Option(help="Also write {id: probability of no answer} here.")
    ] = None,
    columns: options.Columns = None,
    resume: options.Resume = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the job over this Dask cluster.")
    ] = None,
) -> None:
    """Answer every question in a file. The exit status is 3 if some rows could not be asked.

    Examples:
      quoth predict questions.csv --out answers.csv
      quoth predict squad2:dev --out predictions.json
    """
    from quoth.jobs import predicting

    job = predicting.Job(
        data=options.data_file(data, columns),
        setup=setup,
        out=out,
        na_probs=na_probs,
        candidates=candidates,
        resume=resume,
        scheduler=scheduler,
    )
    tally = predicting.predict(job, with_progress)
    note(f"answered {tally.answered} of {tally.rows} questions")
    if tally.to_review:
        note(f"{tally.to_review} results need review; a table or a --candidates file marks which")
    for error in tally.first_errors:
        note(error)
    if tally.failed:
        note(f"{tally.failed} of {tally.rows} rows could not be asked", kind="error")
        raise Exit(SOME_ROWS_FAILED)
