"""Asks the same questions of every file separately, and makes a table of the answers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import Any

from quoth.data.fields import FILE, PROBLEM, detail_column, field_columns
from quoth.data.writing import write_table
from quoth.documents.collection import Documents
from quoth.documents.document import Document
from quoth.documents.files import display_name, read_document
from quoth.documents.scripts import VISIBLE
from quoth.evaluation.answering import Progress
from quoth.jobs.journal import fingerprint_files, open_journal
from quoth.reading.finding import DocumentAnswer
from quoth.reading.reader import Reader
from quoth.reading.setup import Setup

DOUBTFUL = 0.5
"""For a model with no precision target: what is more likely wrong than right needs review."""


@dataclass(frozen=True)
class Tally:
    """How a table came out."""

    files: int
    with_problems: int
    to_review: int


def ask_each(
    setup: Setup,
    questions: Sequence[str],
    files: Sequence[Path],
    out: Path,
    *,
    resume: bool,
    progress: Progress,
) -> Tally:
    """Write a row for each file, those that cannot be read included."""
    reader = setup.open()
    identity = {"data": fingerprint_files(files), "questions": questions, **setup.identity()}
    with open_journal(out, identity, resume=resume) as journal:
        waiting = files[journal.done :]
        journal.extend(
            progress(_entries(reader, questions, map(read_document, waiting)), len(waiting))
        )

        def rows() -> Iterator[dict[str, Any]]:
            return (
                {FILE: _name_in(out, file)} | entry
                for file, entry in zip(files, journal, strict=True)
            )

        write_table(out, field_columns(questions), rows)
        marks = [detail_column(question, "review") for question in questions]
        return Tally(
            len(files),
            sum(bool(entry[PROBLEM]) for entry in journal),
            sum(bool(entry[mark]) for entry in journal for mark in marks),
        )


def _entries(
    reader: Reader, questions: Sequence[str], documents: Iterable[Document]
) -> Iterator[dict[str, Any]]:
    opened = ((d, Documents([d]) if VISIBLE.search(d.text) else None) for d in documents)
    to_ask, to_list = tee(opened)
    found = reader.find((question, own) for _, own in to_ask if own for question in questions)
    has_target = bool(reader.decider.calibration and reader.decider.calibration.precision_target)
    for document, readable in to_list:
        entry: dict[str, Any] = {}
        for question in questions:
            answer = next(found)[0] if readable else None
            cells = _cells(answer, has_target=has_target)
            entry[question] = None if answer is None else answer.text
            entry |= {detail_column(question, detail): cell for detail, cell in cells.items()}
        yield entry | {PROBLEM: _problem(document)}


def _cells(answer: DocumentAnswer | None, *, has_target: bool) -> dict[str, Any]:
    if answer is None:
        return {"page": None, "line": None, "confidence": None, "review": "yes"}
    is_doubtful = answer.needs_review if has_target else answer.confidence < DOUBTFUL
    may_be_unread = bool(answer.unread) and not answer
    return {
        "page": answer.page,
        "line": answer.line,
        "confidence": round(answer.confidence, 3),
        "review": "yes" if is_doubtful or may_be_unread else None,
    }


def _problem(document: Document) -> str | None:
    pages: dict[str, list[str]] = {}
    for unread in document.unread:
        pages.setdefault(unread.reason, []).extend([str(unread.page)] if unread.page else [])
    parts = (f"page {', '.join(own)}: {why}" if own else why for why, own in pages.items())
    return f"not read: {'. '.join(parts)}" if pages else None


def _name_in(table: Path, file: Path) -> str:
    """As seen from the table, which can then be read as labels from any working folder."""
    seen = file if file.is_absolute() else Path(os.path.relpath(file, table.parent.resolve()))
    return display_name(seen)
