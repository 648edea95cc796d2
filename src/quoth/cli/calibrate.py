"""quoth calibrate"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from quoth.cli import options
from quoth.cli.terminal import note, printable, score_table, with_progress


def calibrate(
    dev: Annotated[Path, Option(help="Labelled questions like those that it will be asked.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    model: options.Model = None,
    precision_target: Annotated[
        float | None, Option(help="Mark for review what is too doubtful to be right this often.")
    ] = None,
    candidates: Annotated[
        Path | None, Option(help="This model's saved candidates on --dev, to skip the reading.")
    ] = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Fit a model's no-answer threshold and its confidence to your labels.

    Example:
      quoth calibrate --model fast --dev my-labels.json --precision-target 0.95 --out my-reader
    """
    from quoth.evaluation import calibrating

    result = calibrating.calibrate(
        model,
        dev=options.data_file(dev, columns),
        out=out,
        precision_target=precision_target,
        candidates=candidates,
        progress=with_progress,
    )
    for message in result.notes:
        note(message)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
        return
    print(score_table({"raw": result.raw, "calibrated, cross-validated": result.cross_validated}))
    for review in result.reviews:
        right = (
            "" if review.precision is None else f", and {review.precision:.1%} of those are right"
        )
        print(
            f"{printable(review.question or 'All questions')}: review below {review.below:.3f}; "
            f"{review.cleared} of {review.total} clear it{right}"
        )
    long = result.decider.documents
    for_long = f" ({long.threshold:.4g} for long texts)" if long else ""
    print(printable(f"Wrote {out}, with threshold {result.decider.threshold:.4g}{for_long}"))
