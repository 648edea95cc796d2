"""Makes an example of a flat row, from a table or from JSON."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from quoth.data.answers import read_labels
from quoth.data.cells import cell_text
from quoth.data.columns import Choices, find_roles
from quoth.data.example import Example
from quoth.documents.document import Document
from quoth.documents.extraction import kind_of
from quoth.documents.files import read_document
from quoth.documents.scripts import VISIBLE
from quoth.errors import DataError

_LONGEST_PATH = 1000


@dataclass(kw_only=True)
class RowReader:
    """What the rows of one file share."""

    folder: Path
    choices: Choices
    opens_files: bool = True
    """Otherwise a row that names a document gets its path, but no context."""
    _last: tuple[Path, Document] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.roles_of = lru_cache(64)(lambda names: find_roles(names, self.choices))

    def example(self, row: Mapping[str, Any], place: str) -> Example:
        """A row that cannot be used becomes an example with a `fault`."""
        name, question = "", ""
        try:
            roles = self.roles_of(tuple(row))
            name, title = (
                cell_text(row.get(roles.get(role, ""))).strip() for role in ("id", "title")
            )
            question, context, named = (
                _text(row, roles, role) for role in ("question", "context", "file")
            )
            file = None
            if not VISIBLE.search(context) and named.strip():
                file = self.locate(named.strip())
            elif _is_file_name(context.strip()):
                file = self.locate(context.strip(), is_certain=" " not in context.strip())
            if file is not None:
                context = self.document(file).text
            labels = read_labels(row, roles, context)
        except DataError as error:
            return Example(name, question, "", None, place=place, row=row, fault=str(error))
        return Example(name, question, context, labels, title or str(file or ""), place, row, file)

    def locate(self, name: str, *, is_certain: bool = True) -> Path | None:
        """A document that a row names: beside the data file, or else from the working folder.

        A file from a stranger must not be able to quote a key or a password. So what lies outside
        those two folders is read only if its name is a document's, and nothing hidden is read.
        """
        roots = [Path(os.path.realpath(root)) for root in (self.folder, ".")]
        spellings = dict.fromkeys((name, name.replace("\\", "/")))
        for path in (root / spelling for root in roots for spelling in spellings):
            if os.path.isfile(path):
                real = Path(os.path.realpath(path))
                inside = [real.relative_to(r) for r in roots if r.name and real.is_relative_to(r)]
                is_open = any(not any(p.startswith(".") for p in own.parts) for own in inside)
                if is_open or (kind_of(real.name) and not real.name.startswith(".")):
                    return real
                raise DataError(
                    f"{name} is hidden, or is no document; copy it beside the data file"
                )
        if is_certain:
            raise DataError(f"there is no file {name[:200]!r} beside the data file")
        return None

    def document(self, file: Path) -> Document:
        """Rows about one file usually follow each other, so the last is kept."""
        if not self.opens_files:
            return Document(None, "")
        if self._last is None or self._last[0] != file:
            self._last = file, read_document(file)
        document = self._last[1]
        if not VISIBLE.search(document.text):
            raise DataError(str(document.unread[0]))
        return document


def _text(row: Mapping[str, Any], roles: Mapping[str, str], role: str) -> str:
    value = row.get(roles[role]) if role in roles else None
    if isinstance(value, dict | list | bytes):
        raise DataError(f"the {role} is not text")
    return cell_text(value)


def _is_file_name(text: str) -> bool:
    return (
        len(text) < _LONGEST_PATH and not re.search(r"\n|://", text) and kind_of(text) is not None
    )
