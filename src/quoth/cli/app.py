"""The `quoth` command: its subcommands, and how errors and notes reach the user."""

import inspect
import io
import os
import sys
import warnings
from typing import Annotated

import typer

import quoth
from quoth.cli.ask import ask
from quoth.cli.calibrate import calibrate
from quoth.cli.check import check
from quoth.cli.ensemble import ensemble
from quoth.cli.evaluate import evaluate
from quoth.cli.fetch import fetch
from quoth.cli.predict import predict
from quoth.cli.recipes import recipes
from quoth.cli.report import report
from quoth.cli.serve import serve
from quoth.cli.terminal import note, show_warning
from quoth.cli.text import text
from quoth.cli.train import train
from quoth.errors import QuothError

COMMANDS = (
    ask,
    serve,
    predict,
    evaluate,
    check,
    text,
    fetch,
    train,
    recipes,
    ensemble,
    calibrate,
    report,
)

app = typer.Typer(
    name="quoth",
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    # Typer's own tracebacks can print local variables, which hold users' text.
    pretty_exceptions_enable=False,
)
for command in COMMANDS:
    # \b keeps the lines of an example from being joined into a paragraph.
    manual = (inspect.getdoc(command) or "").replace("\nExample", "\n\b\nExample")
    app.command(help=manual)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"quoth {quoth.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Answer a question by quoting your text, or say that the text has no answer."""


def main() -> None:
    """Run the command line. A fault that the user can put right is one line and status 1."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    warnings.showwarning = show_warning
    try:
        app(prog_name="quoth")
    except QuothError as error:
        note(str(error), kind="error")
        sys.exit(1)
