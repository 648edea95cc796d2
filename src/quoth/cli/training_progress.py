"""Shows a training run: a bar on a terminal, or a line now and then in a log."""

import sys
import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn

from quoth.cli.terminal import SECONDS_BETWEEN_LOG_LINES, note
from quoth.training.monitor import Monitor


class TerminalMonitor(Monitor):
    """The bar appears at the first step, and so never beside a download's."""

    def __init__(self) -> None:
        self._bar = Progress(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            "{task.description}",
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=1)
        self._loss: float | None = None
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def note(self, message: str) -> None:
        """One line on stderr, above the bar."""
        note(message)

    def step(self, *, progress: float, loss: float, rate: float, seconds_left: float) -> None:
        """Show a smoothed loss, the rate and the time left."""
        self._loss = loss if self._loss is None else 0.95 * self._loss + 0.05 * loss
        left = timedelta(seconds=round(seconds_left))
        status = f"loss {self._loss:.3f}, {rate:.1f} examples/s, {left} left"
        if sys.stderr.isatty():
            self._bar.start()
            self._bar.update(self._task, completed=progress, description=status)
        elif time.monotonic() - self._logged >= 4 * SECONDS_BETWEEN_LOG_LINES:
            self._logged = time.monotonic()
            note(f"{progress:.0%}, {status}", kind="progress")
