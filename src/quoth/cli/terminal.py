"""Notes, progress and users' text on a terminal."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LOG_LINES = 15

# Escape sequences and direction overrides would let a text rewrite the screen.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s+", " ", text))


def note(message: str, kind: str = "note") -> None:
    """One line on stderr."""
    print(f"{kind}: {printable(message)}", file=sys.stderr, flush=True)


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    """For `warnings.showwarning`: a note, with no file name or line of code."""
    note(str(message))


def score_table(rows: Mapping[str, Mapping[str, float]]) -> str:
    """Named scores, with their expected calibration error, in columns."""
    width = max(len(name) for name in rows) + 1
    lines = [f"{'':<{width}}{'EM':>7}{'F1':>7}{'AvNA':>7}{'ECE':>7}{'Questions':>11}"]
    lines += [
        f"{printable(name):<{width}}{s['exact']:7.2f}{s['f1']:7.2f}{s['AvNA']:7.2f}"
        f"{s['ece']:7.3f}{s['total']:11}"
        for name, s in rows.items()
    ]
    return "\n".join(lines)


def with_progress(items: Iterable[Item], total: int, unit: str = "questions") -> Iterator[Item]:
    """Show a bar on a terminal; in a log, write a line now and then."""
    if sys.stderr.isatty() and total > 1:
        from rich import progress
        from rich.console import Console

        columns = (
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            unit,
            progress.TimeRemainingColumn(),
        )
        console = Console(stderr=True)
        with progress.Progress(
            *columns, console=console, transient=True, redirect_stdout=False
        ) as bar:
            yield from bar.track(items, total=total)
        return
    began = reported = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - reported >= SECONDS_BETWEEN_LOG_LINES:
            reported = time.monotonic()
            left = (reported - began) / done * (total - done)
            note(f"{done}/{total} {unit}, {left / 60:.1f} min left", kind="progress")
