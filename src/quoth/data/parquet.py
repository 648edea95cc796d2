"""Reads and writes Parquet, a batch of rows at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from quoth import limits
from quoth.errors import DataError, first_line

ROWS_READ, ROWS_WRITTEN = 64, 1024
_UNFIT = (pa.ArrowException, OverflowError, TypeError, ValueError)

Rows = Iterable[Mapping[str, Any]]


def parquet_rows(file: BinaryIO) -> Iterator[dict[str, Any]]:
    """Each row as Python values."""
    try:
        table = pq.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
        for batch in table.iter_batches(ROWS_READ, use_threads=False):
            yield from batch.to_pylist()
    except (*_UNFIT, OSError) as error:
        raise DataError(f"it is a damaged Parquet file ({first_line(error)})") from error


def parquet_types(file: BinaryIO) -> dict[str, Any]:
    """Each column's type."""
    return {field.name: field.type for field in pq.read_schema(file)}


def write_parquet(
    file: BinaryIO, columns: Sequence[str], rows: Callable[[], Rows], known: Mapping[str, Any]
) -> None:
    """A column's type is `known`, or else follows from all its values. A mixed one becomes text."""
    types: dict[str, Any] = {name: pa.null() for name in columns if name not in known}
    for batch in _batches(rows()) if types else ():
        types = {name: _widened(t, [row.get(name) for row in batch]) for name, t in types.items()}
    mixed = {name for name, kind in types.items() if kind is None}
    named = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    types |= dict.fromkeys(mixed, pa.string()) | {n: named.get(t, t) for n, t in known.items()}
    schema = pa.schema([(_as_text(name), types[name]) for name in columns])
    with pq.ParquetWriter(file, schema) as writer:
        for batch in _batches(rows()):
            own = ([_as_text(r.get(n)) if n in mixed else r.get(n) for r in batch] for n in columns)
            writer.write_table(pa.table(list(own), schema=schema))


def _batches(rows: Rows) -> Iterator[list[Mapping[str, Any]]]:
    source = iter(rows)
    while batch := list(islice(source, ROWS_WRITTEN)):
        yield batch


def _widened(kind: Any, values: list[Any]) -> Any:
    """A type that holds these values too, or None if there is none that Parquet can store."""
    if kind is None:
        return None
    try:
        both = [pa.schema([("x", own)]) for own in (kind, pa.array(values).type)]
        wider = pa.unify_schemas(both, promote_options="permissive")[0].type
    except _UNFIT:
        return None
    return None if "struct<>" in str(wider) else wider


def _as_text(value: Any) -> str | None:
    if value is None:
        return None
    text = (
        json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, dict | list)
        else str(value)
    )
    return text.encode(errors="replace").decode()
