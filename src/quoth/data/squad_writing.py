"""Writes examples as SQuAD JSON, or as the flat rows of Hugging Face's datasets."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from quoth.data.example import Example
from quoth.data.writing import json_line, output_file, row_format, write_table


def write_examples(path: Path, examples: Iterable[Example]) -> Path:
    """In the format that the name gives. A question with no label gets no `answers`."""
    if row_format(path):
        rows = list(map(_flat, examples))
        write_table(path, list({name: None for row in rows for name in row}), lambda: rows)
    else:
        with output_file(path) as file:
            file.write(json_line(_nested(examples)))
    return path


def _flat(example: Example) -> dict[str, Any]:
    row: dict[str, Any] = {"id": example.id, "title": example.document}
    row |= {"question": example.question, "context": example.context}
    if (labels := example.labels) is not None:
        row["answers"] = {
            "text": [a.text for a in labels],
            "answer_start": [a.start for a in labels],
        }
    return row


def _nested(examples: Iterable[Example]) -> dict[str, Any]:
    articles: dict[tuple[str, str], dict[str, list[Any]]] = {}
    for example in examples:
        entry: dict[str, Any] = {"id": example.id, "question": example.question}
        if example.labels is not None:
            entry["answers"] = [{"text": a.text, "answer_start": a.start} for a in example.labels]
            entry["is_impossible"] = not example.labels
        # Contexts with no title are not thereby one article.
        article = example.document, "" if example.document else example.context
        articles.setdefault(article, {}).setdefault(example.context, []).append(entry)
    data = [
        {"title": title, "paragraphs": [{"context": text, "qas": qas} for text, qas in own.items()]}
        for (title, _), own in articles.items()
    ]
    return {"version": "v2.0", "data": data}
