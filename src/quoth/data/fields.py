"""The table that `ask --each` writes: a row for each file, and some columns for each question.

Once its answers are corrected, it is read back as labels.
"""

import re
import warnings
from collections.abc import Iterator, Sequence

from quoth.data.cells import as_written, cell_text
from quoth.data.example import Example, Label
from quoth.data.rows import RowReader
from quoth.data.tables import Row
from quoth.documents.document import Document
from quoth.errors import DataError, QuothWarning

FILE, PROBLEM = "file", "problem"
DETAILS = ("page", "line", "confidence", "review")


def detail_column(question: str, detail: str) -> str:
    """The name of a column that goes with a question's own."""
    return f"{question} [{detail}]"


def field_columns(questions: Sequence[str]) -> list[str]:
    """The header."""
    own = ([question, *(detail_column(question, d) for d in DETAILS)] for question in questions)
    return [FILE, *(name for names in own for name in names), PROBLEM]


def questions_among(names: Sequence[str]) -> list[str]:
    """The questions of such a table, even with its other columns deleted. None for any other."""
    present = {name.lower() for name in names}
    if FILE not in present or "question" in present:
        return []
    return [
        name
        for name in names
        if name.endswith("?") or any(detail_column(name, d).lower() in present for d in DETAILS)
    ]


def field_examples(row: Row, questions: Sequence[str], rows: RowReader) -> Iterator[Example]:
    """An example for each question. A blank cell says that the file has no answer."""
    cells = {name.lower(): value for name, value in row.cells.items()}
    name = cell_text(cells[FILE]).strip()
    try:
        file = rows.locate(name)
        document = rows.document(file) if file else Document(None, "")
    except DataError as error:
        if cells.get(PROBLEM) and not any(row.cells[question] for question in questions):
            note = f"{row.place} is left out, since its file was never read: {error}"
            warnings.warn(note, QuothWarning, stacklevel=1)
        else:
            yield from (
                Example("", q, "", None, place=row.place, fault=str(error)) for q in questions
            )
        return
    for number, question in enumerate(questions, start=1):
        text = as_written(row.cells[question], document.text).strip()
        page, line = (
            cell_text(row.cells.get(detail_column(question, d))) for d in ("page", "line")
        )
        labels = (Label(text, _start(document, text, page or line)),) if text else ()
        own = {FILE: name, "question": question, "answer": text}
        yield Example(
            f"{name}:{number}", question, document.text, labels, name, row.place, own, file
        )


def _start(document: Document, text: str, page_or_line: str) -> int | None:
    """The page or line tells one occurrence from another, unless a correction outdated it."""
    for count, match in enumerate(re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", document.text)):
        if str(document.page_at(match.start()) or document.line_at(match.start())) == page_or_line:
            return match.start()
        if count > 1000:
            break
    return None
