"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from quoth.errors import InputError

if TYPE_CHECKING:
    from quoth.reading.reader import Reader


class PrecisionChoice(StrEnum):
    """The values of --precision."""

    INT8 = "int8"
    FLOAT32 = "float32"


Data = Annotated[
    Path, Argument(metavar="DATA", help="SQuAD JSON, plain or gzipped, or squad2:dev.")
]
Model = Annotated[
    str | None, Option("--model", "-m", help="A preset, a hub name or a folder. [default: fast]")
]
Precision = Annotated[PrecisionChoice | None, Option(help="The arithmetic. [default: int8]")]
Threads = Annotated[int | None, Option(help="Cores to use. [default: all that are allowed]")]
Device = Annotated[str, Option(help="'cpu', or with the train extra 'cuda' or 'mps'.")]
Window = Annotated[int | None, Option(help="Tokens read at once. [default: the model's]")]
Overlap = Annotated[int | None, Option(help="Tokens that two windows share.")]
MaxAnswerTokens = Annotated[int | None, Option(help="The longest answer. [default: the model's]")]
Threshold = Annotated[
    float | None,
    Option(help="Abstain when the probability of no answer is above this. [default: the model's]"),
]
AlwaysAnswer = Annotated[bool, Option("--always-answer", help="Never abstain.")]
Raw = Annotated[bool, Option("--raw", help="Ignore a fitted threshold and calibration.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def load_reader(model: str | None, precision: PrecisionChoice | None, **options: Any) -> "Reader":
    """`quoth.load`, from the options above."""
    from quoth.reading.loading import load

    return load(model, **options, precision=precision.value if precision else None)


def refuse_overwriting(inputs: list[Path], outputs: list[Path]) -> None:
    """No output may take the place of an input, or of another output."""
    for index, output in enumerate(outputs):
        for other in [*inputs, *outputs[:index]]:
            both_exist = output.exists() and other.exists()
            if output.resolve() == other.resolve() or (both_exist and output.samefile(other)):
                raise InputError(f"writing {output} would overwrite {other}; choose another name")
