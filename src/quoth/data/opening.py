"""Opens a user's data file, plain or gzipped, as bytes or as lines."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO, cast

from quoth import limits
from quoth.errors import DataError

GZIP_MAGIC = b"\x1f\x8b"
USUAL_SWELLING, MOST_SWELLING = 100, 1032


@contextmanager
def open_unzipped(path: Path) -> Iterator[BinaryIO]:
    """Whether the file is gzipped shows in its bytes, whatever its name."""
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            raise DataError(f"{path} is a pipe or a device; save the data to a file first")
        with path.open("rb") as file:
            if file.peek(2)[:2] != GZIP_MAGIC:
                yield file
                return
            with gzip.GzipFile(fileobj=file) as unzipped:
                _refuse_a_bomb(unzipped, file, path)
                yield cast(BinaryIO, unzipped)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path} is a damaged gzip file; copy or download it again") from error
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror or error}") from error


def read_unzipped(path: Path) -> bytes:
    """All of a JSON file. Its size is checked before any of it is held."""
    with open_unzipped(path) as file:
        limits.JSON_FILE.check(file.seek(0, 2), str(path))
        file.seek(0)
        return file.read()


def bounded_lines(text: IO[str], path: Path) -> Iterator[str]:
    """The lines, with their endings."""
    for number, line in enumerate(iter(partial(text.readline, limits.ROW.most + 1), ""), start=1):
        limits.ROW.check(len(line), f"line {number} of {path}")
        yield line


def _refuse_a_bomb(unzipped: gzip.GzipFile, file: BinaryIO, path: Path) -> None:
    """Unpack it once without keeping anything, unless it is too small to reach the limit."""
    could_reach = path.stat().st_size * MOST_SWELLING > limits.GZIP_UNPACKED.most
    while could_reach and unzipped.read(limits.MB):
        if unzipped.tell() > USUAL_SWELLING * file.tell():
            limits.GZIP_UNPACKED.check(unzipped.tell(), str(path))
    unzipped.seek(0)
