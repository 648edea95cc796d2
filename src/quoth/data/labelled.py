"""The one reader of files of questions, whatever their format."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from quoth.data.columns import SHEET, Choices, check_choices
from quoth.data.example import Example
from quoth.data.fields import field_examples, questions_among
from quoth.data.ids import unique_ids
from quoth.data.json_file import json_values
from quoth.data.json_shapes import examples_in
from quoth.data.named import squad_file
from quoth.data.opening import open_unzipped
from quoth.data.rows import RowReader
from quoth.data.tables import Row, sheet_grids, table_rows, text_grids
from quoth.errors import DataError, needs_extra

Format = Literal["json", "csv", "xlsx", "parquet"]

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    ".xlsx": "xlsx",
    ".parquet": "parquet",
}


def format_named(path: Path) -> Format | None:
    """What a file's name says that it is."""
    return _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)


@dataclass(frozen=True)
class DataFile:
    """A file of questions, and the columns that the user chose in it."""

    path: Path
    choices: Choices = field(default_factory=dict)

    @classmethod
    def named(cls, name: "DataName", choices: Choices | None = None) -> "DataFile":
        """From a path, or from a public set's name."""
        if isinstance(name, DataFile):
            return name
        check_choices(choices or {})
        return cls(squad_file(Path(name)), choices or {})

    def format(self) -> Format:
        """The content outranks the name."""
        with open_unzipped(self.path) as file:
            head = file.read(4096)
        if head.startswith(b"\xd0\xcf\x11\xe0"):
            raise DataError(f"{self.path} is an old or encrypted Excel file; save it as plain xlsx")
        if head.startswith((b"PAR1", b"PK\x03\x04")):
            return "parquet" if head.startswith(b"PAR1") else "xlsx"
        opening = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
        return format_named(self.path) or ("json" if opening in (b"{", b"[") else "csv")

    def stream(self, *, opens_files: bool = True) -> Iterator[Example]:
        """Every question in order, with its id as given. Only a whole JSON file is held at once.

        A row that cannot be used still has its example, with a `fault`.
        """
        rows = RowReader(folder=self.path.parent, choices=self.choices, opens_files=opens_files)
        if self.format() == "json":
            for place, value in json_values(self.path):
                yield from examples_in(value, place, rows)
            return

        @lru_cache(1)
        def fields_of(*names: str) -> list[str]:
            return [] if "question" in self.choices else questions_among(names)

        for row in self.rows(lambda names: fields_of(*names) or rows.roles_of(tuple(names))):
            if row.fault:
                yield Example("", "", "", None, place=row.place, row=row.cells, fault=row.fault)
            elif fields := fields_of(*row.cells):
                yield from field_examples(row, fields, rows)
            else:
                yield rows.example(row.cells, row.place)

    def rows(self, check_header: Callable[[list[str]], object]) -> Iterator[Row]:
        """The rows of a table in any format but JSON."""
        kind = self.format()
        with open_unzipped(self.path) as file, self._naming_errors():
            if kind == "parquet":
                for number, cells in enumerate(self._parquet().parquet_rows(file), start=1):
                    if number == 1:
                        check_header(list(cells))
                    yield Row(f"row {number}", cells)
            elif kind == "xlsx":
                yield from table_rows(
                    sheet_grids(file, self.path, self.choices.get(SHEET)), check_header
                )
            else:
                yield from table_rows(text_grids(file, self.path), check_header)

    def column_types(self) -> dict[str, Any]:
        """Those that a Parquet file declares."""
        with open_unzipped(self.path) as file:
            return dict(self._parquet().parquet_types(file)) if self.format() == "parquet" else {}

    def require_questions(self, first: Example | None, usable: int) -> None:
        """Refuse a file in which nothing at all could be read."""
        if first is None:
            raise DataError(f"{self.path} holds no questions")
        if not usable:
            place = f"{first.place}: " if first.place else ""
            raise DataError(f"{self.path} holds no usable question; {place}{first.fault}")

    def _parquet(self) -> Any:
        with needs_extra("tables", f"reading {self.path}"):
            from quoth.data import parquet
        return parquet

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            raise type(error)(f"cannot read {self.path}: {error}") from error
        except UnicodeError as error:
            raise DataError(
                f"{self.path} is not text in a known encoding; save it as UTF-8"
            ) from error


DataName = str | os.PathLike[str] | DataFile


def read_examples(name: DataName, choices: Choices | None = None) -> list[Example]:
    """Every question in a file, in order, each with an id of its own."""
    data = DataFile.named(name, choices)
    texts: dict[str, str] = {}  # a context that is repeated in each row is held once
    examples = [
        replace(e, context=texts.setdefault(e.context, e.context), row={}) for e in data.stream()
    ]
    data.require_questions(next(iter(examples), None), sum(not e.fault for e in examples))
    ids = unique_ids(example.id for example in examples)
    return [e if e.id == own else replace(e, id=own) for e, own in zip(examples, ids, strict=True)]
