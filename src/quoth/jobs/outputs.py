"""Writes `predict`'s files from its data and its finished journal."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.data.columns import distinct_names
from quoth.data.example import Example
from quoth.data.ids import unique_ids
from quoth.data.labelled import DataFile
from quoth.data.predictions import write_by_id
from quoth.data.writing import row_format, write_table
from quoth.evaluation.saved import checksum, write_lines
from quoth.jobs.journal import Journal

# Each added column's name, the field of `Answer` that it holds, and its type.
ADDED = (
    ("predicted_answer", "text", str),
    ("predicted_start", "start", int),
    ("predicted_end", "end", int),
    ("confidence", "confidence", float),
    ("no_answer_probability", "no_answer_probability", float),
    ("needs_review", "needs_review", bool),
    ("error", "error", str),
)


@dataclass(frozen=True)
class Results:
    """Every row with its entry. Both are read again for each file, and neither is held."""

    data: DataFile
    journal: Journal

    def write_answers(self, path: Path, columns: list[str]) -> None:
        """The user's rows with their answers if the name is a table's, else the official file."""
        if not row_format(path):
            write_by_id(path, self._by_id("text"))
            return
        names = distinct_names((name for name, _, _ in ADDED), taken=columns)
        added = dict(zip(names, ADDED, strict=True))

        def rows() -> Iterator[dict[str, Any]]:
            for example, entry in zip(self._examples(), self.journal, strict=True):
                own = entry.get("result", entry)
                yield {**example.row, **{name: own.get(key) for name, (_, key, _) in added.items()}}

        types = self.data.column_types() | {name: kind for name, (_, _, kind) in added.items()}
        write_table(path, [*columns, *names], rows, types)

    def write_doubts(self, path: Path) -> None:
        """The official file of no-answer probabilities."""
        write_by_id(path, self._by_id("no_answer_probability"))

    def write_candidates(self, path: Path, header: dict[str, Any]) -> None:
        """What ensembles and reports need."""
        rows = zip(self._ids(), self.data.stream(), self.journal, strict=True)
        lines = (
            {"id": name, "check": checksum(example), "result": entry["result"], **entry["reading"]}
            for name, example, entry in rows
            if "result" in entry
        )
        write_lines(path, header, lines)

    def errors(self) -> Iterator[str]:
        """Each row that could not be asked, by its place."""
        for example, entry in zip(self._examples(), self.journal, strict=True):
            if "error" in entry:
                yield f"{example.place}: {entry['error']}"

    def _by_id(self, key: str) -> Iterator[tuple[str, Any]]:
        """A bad row is left out: "" would pass it off as having no answer."""
        entries = zip(self._ids(), self.journal, strict=True)
        return ((name, entry["result"][key]) for name, entry in entries if "result" in entry)

    def _ids(self) -> Iterator[str]:
        return unique_ids(example.id for example in self._examples())

    def _examples(self) -> Iterator[Example]:
        return self.data.stream(opens_files=False)
