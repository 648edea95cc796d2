"""Reads a list of questions that have no contexts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from quoth.data.cells import cell_text
from quoth.data.columns import find_roles
from quoth.data.json_file import json_values
from quoth.data.labelled import DataFile, format_named
from quoth.documents.files import read_document
from quoth.errors import DataError

_roles = partial(find_roles, choices={}, needs_context=False)


def read_questions(path: Path) -> list[str]:
    """One on each line, or a table's "question" column, or a JSON list. Each comes once."""
    questions = dict.fromkeys(filter(None, (" ".join(text.split()) for text in _texts(path))))
    if not questions:
        raise DataError(f"{path} holds no questions; write one on each line")
    return list(questions)


def _texts(path: Path) -> Iterator[str]:
    if format_named(path) == "json":
        for _, value in json_values(path):
            yield from (
                _question(item, path) for item in (value if isinstance(value, list) else [value])
            )
    elif format_named(path):
        for row in DataFile(path).rows(_roles):
            if row.fault:
                raise DataError(f"cannot read {path}, {row.place}: {row.fault}")
            yield _question(row.cells, path)
    else:
        document = read_document(path)
        if not document.text.strip():
            raise DataError(f"cannot read {document.unread[0]}")
        yield from (line for line in document.text.splitlines() if not line.startswith("#"))


def _question(item: Any, path: Path) -> str:
    if isinstance(item, DataError):
        raise item
    if isinstance(item, dict):
        return cell_text(item[_roles(list(item))["question"]])
    if not isinstance(item, str):
        raise DataError(f"{path} must be a list of questions, or of objects with a 'question'")
    return item
