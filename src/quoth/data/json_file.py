"""Reads a user's JSON file, plain or gzipped."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from quoth.errors import DataError

GZIP_MAGIC = b"\x1f\x8b"


def read_json(path: Path) -> Any:
    """The file's content, or an error that says where it is broken."""
    return parse_json(read_unzipped(path), path)


def read_unzipped(path: Path) -> bytes:
    """The file's bytes. Whether it is gzipped shows in them, whatever its name."""
    try:
        raw = path.read_bytes()
        return gzip.decompress(raw) if raw.startswith(GZIP_MAGIC) else raw
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path} is a damaged gzip file; copy or download it again") from error
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error


def parse_json(raw: bytes, path: Path, first_line: int = 1) -> Any:
    """JSON that begins on that line of that file."""
    if not raw.strip():
        raise DataError(f"{path} is empty; export or copy it again")
    try:
        return json.loads(raw)
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 at byte {error.start}; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise DataError(f"{path} is not valid JSON at {place}: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise DataError(f"{path} is nested too deeply, or has a number too long to read") from error
