"""Reads SQuAD 1.1 and 2.0 JSON, and the exports of tools that follow it loosely."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from quoth.data.example import Example, Label
from quoth.data.json_file import read_json
from quoth.errors import DataError


class _ShapeError(Exception):
    """Says where in the file, and what is wrong there."""


def read_squad(path: Path) -> list[Example]:
    """Every question in the file, in order, each with an id of its own."""
    content = read_json(path)
    try:
        examples = list(_examples(content))
    except _ShapeError as fault:
        raise DataError(f"{path} is not SQuAD JSON: {fault}") from None
    if not examples:
        raise DataError(f"{path} holds no questions")
    return _with_unique_ids(examples)


def _examples(content: Any) -> Iterator[Example]:
    for a, article in enumerate(_field(content, "data", list, "the top level")):
        paragraphs = _field(article, "paragraphs", list, f"data[{a}]")
        document = str(article.get("title") or f"data[{a}]")
        for p, paragraph in enumerate(paragraphs):
            place = f"data[{a}].paragraphs[{p}]"
            context = _field(paragraph, "context", str, place)
            for q, entry in enumerate(_field(paragraph, "qas", list, place)):
                here = f"{place}.qas[{q}]"
                question = _field(entry, "question", str, here)
                name = "" if entry.get("id") is None else str(entry["id"])
                yield Example(name, question, context, _labels(entry, here), document)


def _labels(entry: dict[str, Any], place: str) -> tuple[Label, ...] | None:
    if entry.get("answers") is None:
        return () if entry.get("is_impossible") is True else None
    labels = []
    for index, answer in enumerate(_field(entry, "answers", list, place)):
        text = str(_field(answer, "text", str | int, f"{place}.answers[{index}]"))
        # An offset that is no number is as good as none: the text will be searched for.
        start = str(answer.get("answer_start")).strip().removesuffix(".0")
        labels.append(Label(text, int(start) if start.isdecimal() and len(start) < 16 else None))
    if entry.get("is_impossible") is True and not any(label.text.strip() for label in labels):
        return ()
    return tuple(labels)


def _field(holder: Any, key: str, kind: Any, place: str) -> Any:
    if not isinstance(holder, dict) or key not in holder:
        raise _ShapeError(f"{place} has no {key!r}")
    if not isinstance(holder[key], kind):
        raise _ShapeError(f"{key!r} in {place} is not {'a list' if kind is list else 'text'}")
    return holder[key]


def _with_unique_ids(examples: list[Example]) -> list[Example]:
    """A question with no id gets its position; a repeated id gets "#2", "#3" and so on."""
    taken = {example.id for example in examples}
    uses: Counter[str] = Counter()
    result = []
    for position, example in enumerate(examples, start=1):
        base = name = example.id or f"question-{position}"
        uses[base] += bool(example.id)
        if not example.id or uses[base] > 1:
            number = max(1, uses[base] - 1)
            while name in taken:
                number += 1
                name = f"{base}#{number}"
            taken.add(name)
        result.append(example if name == example.id else replace(example, id=name))
    return result
