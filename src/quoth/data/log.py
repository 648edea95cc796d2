"""Reads a training run's log: one JSON object a line."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

LOG = "log.jsonl"


def read_log(folder: Path) -> list[dict[str, Any]]:
    """The entries of the folder's log, if it has one."""
    entries = []
    for line in (folder / LOG).read_bytes().splitlines() if (folder / LOG).is_file() else []:
        with suppress(ValueError):  # a killed run may leave half a line
            entries.append(json.loads(line))
    return entries
