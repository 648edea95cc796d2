"""quoth ensemble"""

import json
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.cli import options
from quoth.cli.terminal import note, printable, score_table, with_progress
from quoth.errors import InputError


class RuleChoice(StrEnum):
    """The values of --rule."""

    MAX_PAIR = "max-pair"
    VOTE = "vote"
    CASCADE = "cascade"


def ensemble(
    members: Annotated[
        list[str], Argument(metavar="MEMBER", help="Models, or files from predict --candidates.")
    ],
    rule: Annotated[RuleChoice, Option(help="How the members' answers are combined.")],
    out: Annotated[Path, Option(help="A model folder; from files, a folder of results.")],
    weights: Annotated[str | None, Option(help="The vote's weights, such as 1,1,2,2.")] = None,
    dev: Annotated[Path | None, Option(help="Labelled questions to score and fit on.")] = None,
    search: Annotated[
        bool, Option("--search", help="Choose the members and weights on --dev.")
    ] = False,
    cut_off: Annotated[
        float | None, Option(help="A cascade asks on when less sure than this. [default: fitted]")
    ] = None,
    most_passed_on: Annotated[
        float, Option(help="The most that a fitted cascade passes to its second member.")
    ] = 0.4,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Join several readers into one.

    Example:
      quoth ensemble fast my-reader --rule vote --weights 1,2 --out both
    """
    from quoth.evaluation import ensembling

    try:
        numbers = None if weights is None else [float(part) for part in weights.split(",")]
    except ValueError:
        raise InputError(f"cannot read the weights {weights!r}; write them as 1,1,2,2") from None
    joined = ensembling.ensemble(
        members,
        rule=rule.value,
        out=out,
        weights=numbers,
        dev=dev and options.data_file(dev, columns),
        search=search,
        cut_off=cut_off,
        most_passed_on=most_passed_on,
        progress=with_progress,
    )
    if joined.cross_validated:
        note(f"{out} was fitted on all of {dev}; evaluate it on other questions")
    if as_json:
        print(json.dumps(asdict(joined), indent=2))
        return
    if joined.scores:
        name = f"{rule.value} ensemble{', cross-validated' if joined.cross_validated else ''}"
        print(score_table(joined.member_scores | {name: joined.scores}))
    made = f"Wrote {out}: {rule.value} of {', '.join(joined.members)}"
    if joined.rule.weights:
        made += f", with weights {','.join(f'{weight:g}' for weight in joined.rule.weights)}"
    if joined.rule.cut_off is not None:
        made += f", with cut-off {joined.rule.cut_off:.3f}"
    if joined.passed_on is not None:
        made += f" ({joined.passed_on:.0%} passed on)"
    print(printable(made))
