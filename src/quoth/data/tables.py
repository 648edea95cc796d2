"""Reads a spreadsheet as rows under a header, wherever that stands and whatever parts the cells."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from quoth import limits
from quoth.data.cells import Money, cell_text, restore
from quoth.data.columns import NoColumnError, distinct_names
from quoth.data.opening import bounded_lines
from quoth.documents.text import encoding_of
from quoth.errors import DataError, first_line, needs_extra

ROWS_ABOVE_HEADER = 50
DELIMITERS = (",", ";", "\t", "|")
_CURRENCY = re.compile(r"(?<!\[)\$|[\u00a3\u00a5\u20ac]|\[\$\$")

Cells = Sequence[Any] | DataError
Grid = Callable[[], Iterator[Cells]]
"""Gives a sheet's rows from the top, each time that it is called."""


@dataclass(frozen=True)
class Row:
    """One line of a table, by column name."""

    place: str
    cells: dict[str, Any]
    fault: str | None = None


def table_rows(
    grids: dict[str, Grid], check_header: Callable[[list[str]], object]
) -> Iterator[Row]:
    """The rows of the one grid that has a header, which `check_header` knows by not raising."""
    found, misses = {}, []
    for name, grid in grids.items():
        for number, cells in enumerate(islice(grid(), ROWS_ABOVE_HEADER), start=1):
            if isinstance(cells, DataError) or not (names := _names(cells)):
                continue
            try:
                check_header(
                    list(filter(None, (cell_text(c).strip() for c in cells[: len(names)])))
                )
            except NoColumnError as miss:
                # The likeliest header is one that has a question, and then the widest.
                has_question = "'question' among" not in str(miss)
                misses.append(((has_question, sum(map(_is_filled, cells)), -number), miss))
            else:
                found[name] = number, names
                break
    if not found:
        raise max(misses, key=lambda miss: miss[0])[1] if misses else DataError("it is empty")
    if len(found) > 1 and not set(found) <= set(DELIMITERS):
        raise DataError(
            f"the sheets {' and '.join(map(repr, found))} each hold questions; "
            "choose with --column sheet=NAME"
        )
    name = max(found, key=lambda name: len(found[name][1]))
    yield from _rows(grids[name](), *found[name])


def text_grids(file: BinaryIO, path: Path) -> dict[str, Grid]:
    """A CSV file, as each delimiter would part it."""
    text = io.TextIOWrapper(file, encoding_of(file), errors="surrogateescape", newline="")
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW.most))

    def lines() -> Iterator[str]:
        text.seek(0)
        return bounded_lines(text, path)

    def grid(delimiter: str) -> Iterator[Cells]:
        is_bare = delimiter == "\t" and _is_unquoted(lines)
        first = next((line for line in islice(lines(), ROWS_ABOVE_HEADER) if delimiter in line), "")
        is_spaced = first.count(delimiter) == first.count(f"{delimiter} ")  # as typed by hand
        quoting = csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL
        return _records(lines(), delimiter=delimiter, quoting=quoting, skipinitialspace=is_spaced)

    return {delimiter: partial(grid, delimiter) for delimiter in DELIMITERS}


def sheet_grids(file: BinaryIO, path: Path, wanted: str | None) -> dict[str, Grid]:
    """The visible sheets of an xlsx file, or the one that is wanted."""
    with needs_extra("tables", f"reading {path}"):
        import openpyxl
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        limits.XLSX_UNPACKED.check(unpacked, "it")
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    except DataError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise _damaged(error) from error
    chosen = [s for s in sheets if (s.title == wanted if wanted else s.sheet_state == "visible")]
    if wanted and not chosen:
        raise DataError(f"there is no sheet {wanted!r} among {', '.join(s.title for s in sheets)}")
    return {sheet.title: partial(_sheet_rows, sheet) for sheet in chosen}


def _rows(grid: Iterator[Cells], header_at: int, names: list[str]) -> Iterator[Row]:
    for number, cells in islice(enumerate(grid, start=1), header_at, None):
        if isinstance(cells, DataError):
            yield Row(f"row {number}", {}, str(cells))
        elif any(map(_is_filled, cells)) and not _repeats(cells, names):
            own = dict(zip(names, [*cells, *[""] * len(names)], strict=False))
            spills = isinstance(cells, list) and any(map(_is_filled, cells[len(names) :]))
            fault = (
                "it has more cells than the header; put quotes around text that holds the delimiter"
            )
            yield Row(f"row {number}", own, fault if spills else None)


def _names(cells: Sequence[Any]) -> list[str]:
    names = [cell_text(cell).strip() for cell in cells]
    if not any(names):
        return []
    if max(number for number, name in enumerate(names) if name) >= limits.COLUMNS.most:
        return []  # a long line of prose, or too wide a header
    return distinct_names(
        name or f"column_{n}" for n, name in enumerate(names[: limits.COLUMNS.most], 1)
    )


def _repeats(cells: Sequence[Any], names: list[str]) -> bool:
    """Files that were joined end to end have their header again."""
    return len(names) > 1 and [cell_text(c).strip("\ufeff ") for c in cells[: len(names)]] == names


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else True


def _records(lines: Iterable[str], **dialect: Any) -> Iterator[Cells]:
    reader = csv.reader(lines, strict=True, **dialect)
    while True:
        began = reader.line_num + 1
        try:
            yield [restore(cell) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.ROW.refusal(f"the row at line {began}") from None
            span = (
                f"line {began}"
                if began == reader.line_num
                else f"lines {began} to {reader.line_num}"
            )
            yield DataError(f'a quote in {span} is not closed, or not doubled as ""')


def _is_unquoted(lines: Callable[[], Iterator[str]]) -> bool:
    """Programs often write tabs with no quoting, so that a cell may simply begin with a quote."""
    widths = set()
    for line in lines():
        widths |= {line.count("\t")} if line.strip() else set()
        if len(widths) > 1 or 0 in widths:
            return False
    return any(isinstance(row, DataError) for row in _records(lines(), delimiter="\t"))


def _sheet_rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs declare too few
    try:
        for cells in sheet.iter_rows():
            yield tuple(map(_value, cells))
    except Exception as error:
        raise _damaged(error) from error


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return cell.value.replace("_x000D_", "\r")
    if isinstance(cell.value, int | float) and _CURRENCY.search(cell.number_format or ""):
        return Money(cell.value)
    return "" if cell.value is None else cell.value


def _damaged(error: Exception) -> DataError:
    return DataError(f"it is damaged, or no xlsx file ({first_line(error)}); save it again")
