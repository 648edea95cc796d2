"""Finds the questions in JSON: SQuAD and its relatives, MRQA, Label Studio and flat rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from quoth.data.answers import label_studio_labels, mrqa_labels
from quoth.data.cells import cell_text
from quoth.data.example import Example
from quoth.data.rows import RowReader
from quoth.errors import DataError


def examples_in(
    value: Any, place: str, rows: RowReader, title: Any = None, document: str = ""
) -> Iterator[Example]:
    """Each shape is known by its keys, so any of them may stand in a list or on a line."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from examples_in(item, f"{place}[{index}]", rows, title, document)
    elif not isinstance(value, dict):
        yield _broken(place, str(value) if isinstance(value, DataError) else "it is not an object")
    elif "paragraphs" in value and "question" not in value:
        title = value.get("title")
        yield from examples_in(
            value["paragraphs"],
            _within(place, "paragraphs"),
            rows,
            title,
            cell_text(title) or place,
        )
    elif "qas" in value:
        yield from _paragraph(value, place, rows, title, document)
    elif isinstance(value.get("data"), list) and "question" not in value:
        yield from examples_in(value["data"], _within(place, "data"), rows)
    elif isinstance(value.get("data"), dict) and "question" not in value:
        yield _task(value, place, rows)
    elif value.keys() != {"header"}:  # MRQA's first line
        yield rows.example(value, place)


def _paragraph(
    paragraph: dict[str, Any], place: str, rows: RowReader, title: Any, document: str
) -> Iterator[Example]:
    if not isinstance(paragraph["qas"], list):
        yield _broken(place, "'qas' is not a list")
        return
    shared = {key: v for key, v in paragraph.items() if key not in ("qas", "context_tokens", "id")}
    shared = shared if title is None else {"title": title} | shared
    for index, entry in enumerate(paragraph["qas"]):
        here = _within(place, f"qas[{index}]")
        if not isinstance(entry, dict):
            yield _broken(here, "it is not an object")
            continue
        row = {key: value for key, value in entry.items() if key != "question_tokens"}
        example = rows.example(row | {key: v for key, v in shared.items() if key not in row}, here)
        if "detected_answers" in entry:
            example = _relabelled(example, mrqa_labels, entry)
        yield (
            replace(example, document=document)
            if document and document != example.document
            else example
        )


def _task(task: dict[str, Any], place: str, rows: RowReader) -> Example:
    row = ({"id": task["id"]} if "id" in task else {}) | task["data"]
    example = rows.example(row, place)
    is_annotated = "annotations" in task or "completions" in task
    return _relabelled(example, label_studio_labels, task) if is_annotated else example


def _relabelled(example: Example, labels_of: Any, source: dict[str, Any]) -> Example:
    try:
        return replace(example, labels=labels_of(source, example.context))
    except DataError as error:
        return replace(example, labels=None, fault=example.fault or str(error))


def _within(place: str, key: str) -> str:
    is_line = place.startswith("line") and place[-1].isdigit()
    return f"{place}{', ' if is_line else '.'}{key}" if place else key


def _broken(place: str, fault: str) -> Example:
    return Example("", "", "", None, place=place, fault=fault)
