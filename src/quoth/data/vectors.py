"""Reads word vectors in GloVe's or word2vec's text format, plain or compressed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.errors import DataError, first_line

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def read_vectors(
    path: Path, first: int, wanted: Container[str]
) -> tuple[list[str], NDArray[np.float16]]:
    """The file's first words, which are its commonest, and any later ones that are `wanted`.

    Row 0 of the table is zeros, for unknown words; row n belongs to the nth word returned.
    """
    try:
        with _opened(path) as lines:
            rows = _rows(path, lines, first, wanted)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or first_line(error)
        raise DataError(f"cannot read the word vectors in {path}: {reason}") from error
    if not rows:
        raise DataError(f"{path} holds no word vectors; name a GloVe or word2vec text file")
    vectors = list(rows.values())
    return list(rows), np.stack([np.zeros_like(vectors[0]), *vectors])


@contextmanager
def _opened(path: Path) -> Iterator[Iterable[bytes]]:
    with path.open("rb") as file:
        magic = file.peek(8)
        if not magic.startswith(b"PK\x03\x04"):
            opener = next((o for mark, o in _OPENERS.items() if magic.startswith(mark)), None)
            yield opener(file) if opener else file
            return
        with zipfile.ZipFile(file) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise DataError(f"{path} holds {len(names)} files; unpack it and name one of them")
            yield archive.open(names[0])


def _rows(
    path: Path, lines: Iterable[bytes], first: int, wanted: Container[str]
) -> dict[str, NDArray[np.float16]]:
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if not line.isspace())
    number, opening = next(numbered, (0, b""))
    opening = opening.removeprefix(b"\xef\xbb\xbf")
    fields = opening.split()
    if len(fields) == 2 and all(field.isdigit() for field in fields):  # word2vec's header
        width, remaining = int(fields[1]), chain(numbered)
    else:
        width, remaining = len(fields) - 1, chain([(number, opening)] if fields else [], numbered)

    rows: dict[str, NDArray[np.float16]] = {}
    for number, line in remaining:
        word = line.split(maxsplit=1)[0].decode(errors="replace")
        if word in rows or (len(rows) >= first and word not in wanted):
            continue
        fields = line.split()
        vector = _numbers(fields[-width:]) if len(fields) > width > 0 else None
        # GloVe has a few "words" with spaces in them, which no tokenizer gives.
        is_phrase = len(fields) > width + 1 and _numbers(fields[1:]) is None
        if vector is None or (len(fields) > width + 1 and not is_phrase):
            raise DataError(
                f"line {number} of {path} is not a word and {max(width, 1)} numbers; "
                "name a whole GloVe or word2vec file, in text and not binary form"
            )
        if not is_phrase:
            rows[word] = vector
    return rows


def _numbers(fields: list[bytes]) -> NDArray[np.float16] | None:
    try:
        numbers = np.array(list(map(float, fields)))
    except ValueError:
        return None
    return numbers.astype(np.float16) if (np.abs(numbers) < 65_000).all() else None
