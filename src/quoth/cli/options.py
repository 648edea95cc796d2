"""The options that several commands share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from quoth.data.labelled import DataFile


class PrecisionChoice(StrEnum):
    """The values of --precision."""

    INT8 = "int8"
    FLOAT32 = "float32"


FORMATS = "SQuAD or other JSON, JSON Lines, CSV, xlsx or Parquet"

Data = Annotated[Path, Argument(metavar="DATA", help=f"{FORMATS}; or squad2:dev.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column", metavar="ROLE=NAME", help="Name the data's question, context or answer column."
    ),
]
Model = Annotated[
    str | None, Option("--model", "-m", help="A preset, a hub name or a folder. [default: fast]")
]
Threads = Annotated[int | None, Option(help="Cores to use. [default: all that are allowed]")]
Raw = Annotated[bool, Option("--raw", help="Ignore a fitted threshold and calibration.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Resume = Annotated[bool, Option("--resume", help="Continue a job that was stopped.")]


def data_file(name: Path, columns: list[str] | None) -> "DataFile":
    """The file of a command's data, with its --column options."""
    from quoth.data.columns import parse_choices
    from quoth.data.labelled import DataFile

    return DataFile.named(name, parse_choices(columns or []))


def _reader_options(
    model: Model = None,
    threshold: Annotated[
        float | None,
        Option(
            help="Abstain when the probability of no answer is above this. [default: the model's]"
        ),
    ] = None,
    always_answer: Annotated[bool, Option("--always-answer", help="Never abstain.")] = False,
    read_all: Annotated[
        bool, Option("--read-all", help="Read every window of a long text, not its best passages.")
    ] = False,
    raw: Raw = False,
    precision: Annotated[
        PrecisionChoice | None, Option(help="The arithmetic. [default: int8]")
    ] = None,
    threads: Threads = None,
    device: Annotated[str, Option(help="'cpu', or with the train extra 'cuda' or 'mps'.")] = "cpu",
    window: Annotated[
        int | None, Option(help="Tokens read at once. [default: the model's]")
    ] = None,
    overlap: Annotated[int | None, Option(help="Tokens that two windows share.")] = None,
    max_answer_tokens: Annotated[
        int | None, Option(help="The longest answer. [default: the model's]")
    ] = None,
) -> None:
    """The fields of `Setup`, as options."""


def with_reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command those options. Its first parameter gets them as a `Setup`."""
    shared = inspect.signature(_reader_options).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        from quoth.reading.setup import Setup

        chosen = {name: given.pop(name) for name in shared}
        chosen["precision"] = chosen["precision"] and chosen["precision"].value
        command(Setup(**chosen), **given)

    parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
