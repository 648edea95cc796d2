"""Finds the documents that some paths stand for, and reads them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from quoth.documents.document import Document, Unread
from quoth.documents.extraction import extract, kind_of
from quoth.errors import DataError

# Besides the names that begin with a dot: Office's lock files, and what systems leave in folders.
_HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")

PathName = str | os.PathLike[str]


def find_files(paths: Iterable[PathName]) -> list[Path]:
    """The named files, and those in the named folders at any depth: each once, in name order.

    In a folder, hidden files and links are passed over. A link either leaves the folder, or
    leads to something that is hidden or is found anyway.
    """
    found: dict[str, Path] = {}
    for path in (Path(os.path.expanduser(path)) for path in paths):
        if not os.path.lexists(path):
            raise DataError(f"there is no file or folder {path}")
        inside = list(_walk(path)) if os.path.isdir(path) else [path]
        if not inside:
            raise DataError(f"there are no documents in {path}")
        for file in inside:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def read_document(path: Path) -> Document:
    """Whatever goes wrong with the file is in the document's `unread`."""
    name = display_name(path)
    try:
        with path.open("rb") as file:
            return extract(file, name, kind_of(name), os.fstat(file.fileno()).st_size)
    except OSError as error:
        is_folder = os.path.isdir(path)
        reason = "the folder cannot be listed" if is_folder else str(error.strerror).lower()
        return Document(name, "", unread=(Unread(name, reason),))


def display_name(path: Path) -> str:
    """The path as text that any output can hold, whatever bytes its name has."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _walk(top: Path) -> Iterator[Path]:
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(_HIDDEN)]
        except OSError:
            yield folder  # to be named as unread
            continue
        entries.sort(key=lambda entry: entry.name)
        yield from (Path(entry) for entry in entries if entry.is_file(follow_symlinks=False))
        waiting += [Path(e) for e in reversed(entries) if e.is_dir(follow_symlinks=False)]
