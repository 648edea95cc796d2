"""Reads a text file, keeping its line endings so that offsets fit it."""

from pathlib import Path

from charset_normalizer import from_bytes

from quoth.errors import DataError

# Left to choose among every code page, detection turns a short Western text into another language.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    """The file's text."""
    try:
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error


def decode_text(raw: bytes, name: str) -> str:
    """The text in `raw`, without its byte-order mark."""
    match = from_bytes(raw, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None or str(match).count("\0") > 1 + len(raw) // 100:  # a stray NUL is still text
        raise DataError(f"{name} is not text in a known encoding; save it as UTF-8 text")
    return str(match)
