"""A first pass over a job's data, so that a broken file is refused before any work is done."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from quoth import limits
from quoth.data.example import Example
from quoth.data.labelled import DataFile
from quoth.jobs.journal import fingerprint_files
from quoth.storage import refuse_overwriting


@dataclass
class Survey:
    """What the outputs, the progress bar and the journal need to know beforehand."""

    rows: int = 0
    columns: dict[str, None] = field(default_factory=dict)
    longest_context: int = 0
    fingerprint: str = ""


def survey(data: DataFile, outputs: list[Path]) -> Survey:
    """The fingerprint covers the documents that rows name, and no output may be one of them."""
    found, usable = Survey(), 0
    first: Example | None = None

    def named_files() -> Iterator[Path]:
        nonlocal first, usable
        for example in data.stream(opens_files=False):
            first, usable = first or example, usable + (not example.fault)
            found.rows += 1
            found.columns |= dict.fromkeys(example.row)
            found.longest_context = max(found.longest_context, len(example.context))
            limits.COLUMNS.check(len(found.columns), str(data.path))
            if example.file:
                refuse_overwriting([example.file], outputs)
                yield example.file

    documents = fingerprint_files(named_files())
    data.require_questions(first, usable)
    with data.path.open("rb") as file:
        found.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16] + documents
    return found
