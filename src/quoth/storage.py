"""Where quoth keeps its cache, and how it writes so that nobody ever sees half an output."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from quoth.errors import DataError, InputError


def cache_dir() -> Path:
    """The folder for built graphs and downloads. All of it can be deleted at any time."""
    if chosen := os.environ.get("QUOTH_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "quoth"


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` only if the block ends without an error."""
    with atomic_path(path) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """The same, for a library that writes to a file name."""
    with naming_write_errors(path):
        if path.is_dir():
            raise DataError(f"cannot write {path}: it is a folder; name a file")
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device, such as /dev/stdout, must never be replaced
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = _draft_of(target)
        try:
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder that becomes `path`, which must be absent or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise DataError(f"{path} already exists; name a new or empty folder")
    target = path.resolve()
    # An existing folder may be a mount point or somebody's working directory: fill it in place.
    in_place = target.exists()
    draft = _draft_of(target / "draft" if in_place else target)
    with naming_write_errors(path):
        draft.mkdir(parents=True)
        try:
            yield draft
            if in_place:
                for item in draft.iterdir():
                    item.replace(target / item.name)
            else:
                draft.replace(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def check_writable(path: Path) -> None:
    """Let a bad output fail before the work, and not after it."""
    with suppress(_AbandonedError), atomic_path(path):
        raise _AbandonedError


def refuse_overwriting(inputs: Iterable[Path], outputs: Sequence[Path]) -> None:
    """No output may take the place of an input, or of another output."""
    others = list(inputs)
    for index, output in enumerate(outputs):
        for other in [*others, *outputs[:index]]:
            both_exist = os.path.exists(output) and os.path.exists(other)
            if os.path.realpath(output) == os.path.realpath(other) or (
                both_exist and output.samefile(other)
            ):
                raise InputError(f"writing {output} would overwrite {other}; choose another name")


class _AbandonedError(Exception):
    pass


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name}.{secrets.token_hex(4)}.draft")


@contextmanager
def naming_write_errors(path: Path) -> Iterator[None]:
    """Turn a full disk, or any other failure to write, into a one-line error."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror or error}") from error
