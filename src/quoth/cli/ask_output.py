"""What `quoth ask` makes of its results: text, JSON or a table."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from quoth.cli.terminal import note, printable
from quoth.reading import explaining
from quoth.reading.finding import DocumentAnswer
from quoth.reading.reader import Reader
from quoth.reading.spans import Reading

_COLUMNS = ("file", "page", "line", "confidence", "needs_review", "sentence", "start", "end")


def print_results(
    reader: Reader,
    questions: Sequence[str],
    found: Iterable[tuple[DocumentAnswer, Reading]],
    *,
    many: bool,
    explain: bool,
    as_json: bool,
) -> None:
    """With `many`, each result is headed by its question, and the JSON is a list."""
    listed = []
    for number, (question, (answer, reading)) in enumerate(zip(questions, found, strict=True)):
        explanation = explaining.explain(reader, reading) if explain else None
        if as_json:
            more = {"explanation": explanation} if explanation else {}
            listed.append({"question": question, **_as_json(answer), **more})
            continue
        from quoth.cli.show_answer import show_explanation, show_result  # rich is slow to import

        if many:
            print("\n" * bool(number) + printable(question))
        show_result(answer)
        if explanation:
            show_explanation(explanation)
    if as_json:
        print(json.dumps(listed if many else listed[0]))


def write_table(out: Path, questions: Sequence[str], answers: Sequence[DocumentAnswer]) -> None:
    """A row for each question."""
    from quoth.data.writing import write_table

    rows = [
        {"question": question, "answer": answer.text, **{c: getattr(answer, c) for c in _COLUMNS}}
        for question, answer in zip(questions, answers, strict=True)
    ]
    write_table(out, list(rows[0]), lambda: rows)
    note(f"wrote {out}: {sum(map(bool, answers))} of {len(answers)} questions have an answer")


def _as_json(answer: DocumentAnswer) -> dict[str, Any]:
    def own(found: DocumentAnswer) -> dict[str, Any]:
        return {
            k: v for k, v in vars(found).items() if k not in ("document", "candidates", "unread")
        }

    lists = {
        "candidates": list(map(own, answer.candidates)),
        "unread": list(map(vars, answer.unread)),
    }
    return own(answer) | lists
