"""Turns a file's bytes into text, keeping its line endings so that offsets fit it."""

import math
from typing import BinaryIO

from charset_normalizer import CharsetMatch, from_bytes
from charset_normalizer.utils import any_specified_encoding

from quoth.errors import DataError

# The first that fits is taken. Left to choose by looks, detection turns a short Western text into
# another language, and takes the UTF-8 of "IFN-\u03b2" for Windows-1252.
UNICODE, WESTERN = ["utf_8", "utf_32", "utf_16"], "cp1252"
MOST_CHAOS = 0.2
"""Any bytes fit Windows-1252, so it must also look like text."""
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
    order = [*UNICODE, *own, WESTERN]
    fits = from_bytes(raw, cp_isolation=order, threshold=math.inf, preemptive_behaviour=bool(own))
    match = min(fits, key=lambda fit: order.index(fit.encoding), default=None)
    if (
        match is None
        or (match.encoding == WESTERN and match.chaos > MOST_CHAOS)
        or str(match).count("\0") > 1 + len(raw) // 100  # a stray NUL is still text
    ):
        raise DataError("it is not text in a known encoding; save it as UTF-8 text")
    return match
