"""Writes questions as SQuAD JSON, for the commands that take a file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from quoth.data.example import Example


def write_squad(path: Path, examples: Iterable[Example]) -> Path:
    articles: dict[str, dict[str, list[Any]]] = {}
    for example in examples:
        entry: dict[str, Any] = {"id": example.id, "question": example.question}
        if example.labels is not None:
            entry["answers"] = [{"text": a.text, "answer_start": a.start} for a in example.labels]
        articles.setdefault(example.document, {}).setdefault(example.context, []).append(entry)
    data = [
        {"title": title, "paragraphs": [{"context": text, "qas": qas} for text, qas in own.items()]}
        for title, own in articles.items()
    ]
    path.write_text(json.dumps({"data": data}))
    return path
