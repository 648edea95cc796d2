"""A run's figures, as JSON Lines and for TensorBoard."""

import json
import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from quoth.data.log import LOG, read_log
from quoth.storage import atomic_file, naming_write_errors


class Logbook:
    """Writes at once and in the caller's thread, so that a full disk is noticed there."""

    def __init__(self, folder: Path, *, resumed_at: int | None) -> None:
        """Entries after the step `resumed_at` are dropped: those steps will be taken again."""
        self._log = folder / LOG
        self._events = folder / "tensorboard" / "events.out.tfevents.quoth"
        kept = (
            [] if resumed_at is None else [e for e in read_log(folder) if e["step"] <= resumed_at]
        )
        with atomic_file(self._log) as log, atomic_file(self._events) as events:
            RecordWriter(events).write(Event(file_version="brain.Event:2").SerializeToString())
            for entry in kept:
                _append(log, events, entry)

    def write(self, split: str, step: int, figures: dict[str, float]) -> None:
        """One entry, for "train" or "dev"."""
        with (
            naming_write_errors(self._log),
            self._log.open("ab") as log,
            self._events.open("ab") as events,
        ):
            _append(log, events, {"split": split, "step": step, **figures})


def _append(log: Any, events: Any, entry: dict[str, Any]) -> None:
    log.write(json.dumps(entry).encode() + b"\n")
    values = [
        Summary.Value(tag=f"{entry['split']}/{name}", simple_value=value)
        for name, value in entry.items()
        if name not in ("split", "step")
    ]
    event = Event(wall_time=time.time(), step=entry["step"], summary=Summary(value=values))
    RecordWriter(events).write(event.SerializeToString())
