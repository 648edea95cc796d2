"""Writes rows as JSON Lines, CSV, TSV, xlsx or Parquet, by the file's name."""

import codecs
import csv
import gzip
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time
from pathlib import Path
from typing import Any, BinaryIO, cast

from quoth.data.cells import cell_text, defuse
from quoth.errors import DataError, needs_extra
from quoth.storage import atomic_file

ROW_FORMATS = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet")
XLSX_ROWS, XLSX_CELL = 1_048_575, 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Rows = Callable[[], Iterable[Mapping[str, Any]]]
"""Gives all the rows, each time that it is called."""


def row_format(path: Path) -> str | None:
    """The suffix, if it is one of `ROW_FORMATS`. A missing extra is refused before the work."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".parquet"):
        with needs_extra("tables", f"writing {path}"):
            __import__("openpyxl" if suffix == ".xlsx" else "pyarrow")
    return suffix if suffix in ROW_FORMATS else None


@contextmanager
def output_file(path: Path) -> Iterator[BinaryIO]:
    """An atomic file, through gzip if its name ends in .gz."""
    with atomic_file(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
            yield cast(BinaryIO, zipped)


def write_table(
    path: Path, columns: Sequence[str], rows: Rows, types: Mapping[str, Any] | None = None
) -> None:
    """In memory that does not grow with the rows. `types` are for Parquet."""
    suffix = row_format(path)
    with output_file(path) as file:
        if suffix == ".parquet":
            from quoth.data.parquet import write_parquet

            write_parquet(file, columns, rows, types or {})
        elif suffix == ".xlsx":
            _write_xlsx(file, columns, rows)
        elif suffix in (".csv", ".tsv"):
            _write_csv(file, columns, rows, "," if suffix == ".csv" else "\t")
        else:
            file.writelines(json_line(row) for row in rows())


def json_line(value: Any) -> bytes:
    """Strict JSON in UTF-8, which has no NaN. Half a surrogate pair stays an escape."""
    text = json.dumps(_finite(value), ensure_ascii=False, default=cell_text)
    # str.splitlines would end a line at these.
    text = re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="backslashreplace") + b"\n"


def check_fits_xlsx(path: Path, rows: int, longest_cell: int) -> None:
    """A sheet would cut what is beyond its size."""
    if row_format(path) == ".xlsx" and (rows > XLSX_ROWS or longest_cell > XLSX_CELL):
        raise DataError(
            f"{path} cannot hold this: a sheet takes {XLSX_ROWS:,} rows, and {XLSX_CELL:,} "
            "characters in a cell; write CSV or Parquet"
        )


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _text(value: Any) -> str:
    return (
        json_line(value).decode().rstrip()
        if isinstance(value, dict | list | bool)
        else cell_text(value)
    )


def _write_csv(file: BinaryIO, columns: Sequence[str], rows: Rows, delimiter: str) -> None:
    def lines() -> Iterator[list[str]]:
        yield [defuse(name) for name in columns]
        for row in rows():
            own = (row.get(name) for name in columns)
            yield [repr(v) if type(v) is float else defuse(_text(v)) for v in own]

    # Excel needs the mark to read UTF-8. Some programs trip on it, so plain ASCII goes without.
    if not all(cell.isascii() for line in lines() for cell in line):
        file.write(codecs.BOM_UTF8)
    csv.writer(codecs.getwriter("utf-8")(file, "replace"), delimiter=delimiter).writerows(lines())


def _write_xlsx(file: BinaryIO, columns: Sequence[str], rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Answers")
    sheet.freeze_panes = "B2"
    for number, name in enumerate(columns, start=1):
        sheet.column_dimensions[get_column_letter(number)].width = 12 if name[-1:] == "]" else 30

    def cell(value: Any) -> Any:
        is_local_time = isinstance(value, date | time) and not getattr(value, "tzinfo", None)
        if value is None or is_local_time or (isinstance(value, int | float) and abs(value) < 1e15):
            return value
        own = WriteOnlyCell(sheet, _NOT_IN_XML.sub(" ", _text(value)))
        # Text stays text: it is no formula, and a correction that is typed in becomes no date.
        own.data_type, own.number_format = "s", "@"
        return own

    header = [cell(name) for name in columns]
    for own in header:
        own.font = Font(bold=True)
    sheet.append(header)
    for row in rows():
        sheet.append([cell(row.get(name)) for name in columns])
    book.save(file)
