"""Reads a user's JSON or JSON Lines file."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from quoth import limits
from quoth.data.opening import bounded_lines, open_unzipped, read_unzipped
from quoth.errors import DataError

_LINES_SUFFIXES = {".jsonl", ".ndjson"}


def read_json(path: Path) -> Any:
    """The file's content, or an error that says where it is broken."""
    return parse_json(read_unzipped(path), path)


def json_values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each line's place and value, or else the whole file's. A broken line's value is its error."""
    with open_unzipped(path) as file:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        text = io.TextIOWrapper(
            file, encoding, errors="surrogateescape" if "8" in encoding else "strict"
        )
        try:
            if _has_lines(text, path):
                text.seek(0)
                for number, line in enumerate(bounded_lines(text, path), start=1):
                    if not line.isspace():
                        yield f"line {number}", _value_or_error(line, path, number)
                return
        except UnicodeError as error:
            raise DataError(f"{path} is not text in a known encoding; save it as UTF-8") from error
    yield "", read_json(path)


def parse_json(raw: bytes | str, path: Path, first_line: int = 1) -> Any:
    """JSON that begins on that line of that file."""
    if not raw or raw.isspace():
        raise DataError(f"{path} is empty; export or copy it again")
    try:
        value = json.loads(raw)
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 at byte {error.start}; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise DataError(f"{path} is not valid JSON at {place}: {error.msg}") from error
    except RecursionError:
        raise limits.JSON_DEPTH.refusal(str(path)) from None
    except ValueError as error:
        raise DataError(f"{path} has a number too long to read") from error
    check_depth(value, str(path))
    return value


def check_depth(value: Any, name: str) -> None:
    """Whatever passes can be walked, and written again, by recursion."""
    level, depth = [value], 0
    while level := [item for item in level if isinstance(item, dict | list)]:
        limits.JSON_DEPTH.check(depth := depth + 1, name)
        level = [x for item in level for x in (item.values() if isinstance(item, dict) else item)]


def _has_lines(text: io.TextIOWrapper, path: Path) -> bool:
    """Tools write JSON Lines under the name .json, and indented JSON under .jsonl."""
    lines = iter(lambda: text.readline(limits.ROW.most), "")
    first, *others = [*islice(filter(None, map(str.strip, islice(lines, 1000))), 2)] or [""]
    if not _LINES_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes):
        return first != "{" and not first.startswith("[")
    return first.startswith("{") and first.endswith("}") and any(o[0] == "{" for o in others)


def _value_or_error(line: str, path: Path, number: int) -> Any:
    try:
        return parse_json(line.removeprefix("\ufeff").rstrip(), path, number)
    except DataError as error:
        return error
