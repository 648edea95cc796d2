"""Turns a file's bytes into text, keeping its line endings so that offsets fit it."""

from typing import BinaryIO

from charset_normalizer import CharsetMatch, from_bytes
from charset_normalizer.utils import any_specified_encoding

from quoth.errors import DataError

# Left to choose among every code page, detection turns a short Western text into another language.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_BLOCK = 1 << 20


def decode_text(raw: bytes, *, may_declare: bool = False) -> str:
    """The text, without its byte-order mark. A web page `may_declare` another encoding."""
    return str(_match(raw, any_specified_encoding(raw) if may_declare else None))


def encoding_of(file: BinaryIO) -> str:
    """The codec for a file that is too large to hold, from its first lines that are not ASCII."""
    while (block := file.read(_BLOCK)).isascii() and b"\0" not in block and block:
        pass
    while len(block) < 2 * _BLOCK and (more := file.read(4)):  # so that no character is cut
        block += more
        if more[-1] < 0x80 and more[-2:-1] < b"\x80":
            break
    return {"utf_8": "utf_8_sig"}.get(encoding := _match(block, None).encoding, encoding)


def _match(raw: bytes, declared: str | None) -> CharsetMatch:
    # Browsers read a page that says Latin-1 or ASCII as Windows-1252.
    own = [] if declared in (None, "latin_1", "ascii") else [str(declared)]
    match = from_bytes(raw, cp_isolation=ENCODINGS + own, preemptive_behaviour=bool(own)).best()
    if match is None or str(match).count("\0") > 1 + len(raw) // 100:  # a stray NUL is still text
        raise DataError("it is not text in a known encoding; save it as UTF-8 text")
    return match
