"""Reads a question's labels, in each of the shapes that tools give them."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from quoth.data.cells import as_written, cell_text
from quoth.data.example import Label
from quoth.errors import DataError

Labels = tuple[Label, ...] | None

# A list or a table of answers in one cell, as JSON or as Python and NumPy print it.
_PRINTED = re.compile(r"""\s*(?:\{\s*['"](?:text|answer_start)['"]|\[\s*[{'"]|\[\s*\]\s*$)""")
_ARRAY = re.compile(r"(?<=: )array\((\[.*?\]),?\s*(?:dtype=[\w'<]+)?\)(?=[,}])", re.DOTALL)
_LONGEST_PRINTED = 20_000
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0")


def read_labels(row: Mapping[str, Any], roles: Mapping[str, str], context: str) -> Labels:
    """From the answer, its offset, and the marks that say that there is none."""
    answer, start, mark, category = (
        row.get(roles[role]) if role in roles else None
        for role in ("answer", "start", "unanswerable", "category")
    )
    is_cell = isinstance(answer, str)
    answer, mark = _unprinted(answer), cell_text(mark).strip().lower()
    entries = list(_entries(answer, start))
    categories = {
        cell_text(c).strip().upper()
        for c in (category, *(e.get("answer_category") for e in entries))
    }
    if "NOT_GIVEN" in categories:  # Haystack's mark; its tool may keep a stray selection with it
        return ()
    labels = tuple(_label(entry, context) for entry in entries)
    if any(label.text.strip() for label in labels):
        return labels
    if mark in _YES:
        return ()
    if answer is None or categories & {"YES", "NO"} or (is_cell and mark in _NO):
        return None  # it has an answer, perhaps, but none that can be quoted
    # An offset with no text is a damaged label. Without one, the blank says "no answer".
    return labels if any(label.start for label in labels) or (labels and mark in _NO) else ()


def mrqa_labels(entry: Mapping[str, Any], context: str) -> Labels:
    """The detected answers, whose spans include their ends, and then the other wordings."""
    labels = []
    for found in _dicts(entry["detected_answers"], "detected_answers"):
        text, spans = cell_text(found.get("text")), found.get("char_spans")
        span = spans[0] if isinstance(spans, list) and spans and isinstance(spans[0], list) else []
        start, end = map(_offset, [*span, None, None][:2])
        quoted = "" if start is None or end is None else context[start : end + 1]
        labels.append(Label(quoted if not text or quoted.lower() == text.lower() else text, start))
    known = {label.text.lower() for label in labels}
    others = (_label(entry, context).text for entry in _entries(entry.get("answers"), None))
    return (*labels, *(Label(t, is_variant=bool(known)) for t in others if t.lower() not in known))


def label_studio_labels(task: Mapping[str, Any], context: str) -> Labels:
    """A task that was skipped or not yet seen has no label. Nothing marked means no answer."""
    annotations = _dicts(task.get("annotations") or task.get("completions") or [], "annotations")
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    values = [
        result["value"]
        for annotation in done
        for result in _dicts(annotation.get("result") or [], "result")
        if isinstance(result.get("value"), dict) and {"start", "text"} & result["value"].keys()
    ]
    return tuple(_label(e, context) for v in values for e in _entries(v, None)) if done else None


def _entries(answer: Any, start: Any) -> Iterator[Mapping[str, Any]]:
    """One mapping for each answer, whether they came as rows, as columns or bare."""
    if isinstance(answer, dict):
        if not {"text", "start", "answer_category"} & answer.keys():
            raise DataError("an answer has no 'text'")
        if isinstance(answer.get("text"), list):
            yield from _entries(answer["text"], answer.get("answer_start"))
        else:
            yield answer
    elif isinstance(answer, list):
        starts = start if isinstance(start, list) else [start]
        for one, at in zip_longest(answer, starts[: len(answer)]):
            yield from _entries(one, at)
    elif answer is not None:
        yield {
            "text": answer,
            "answer_start": start[0] if isinstance(start, list) and start else start,
        }


def _label(entry: Mapping[str, Any], context: str) -> Label:
    start, end = _offset(entry.get("answer_start", entry.get("start"))), _offset(entry.get("end"))
    if isinstance(entry.get("text"), dict):
        raise DataError("an answer's 'text' is not text")
    if "text" not in entry and start is not None and end is not None:
        return Label(context[start:end], start)
    return Label(as_written(entry.get("text"), context), start)


def _offset(value: Any) -> int | None:
    """One that is no number is as good as none: the text will be searched for."""
    digits = cell_text(value).strip("[] ").removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None


def _dicts(value: Any, key: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise DataError(f"{key!r} is not a list of objects")
    return value


def _unprinted(answer: Any) -> Any:
    if not isinstance(answer, str) or len(answer) > _LONGEST_PRINTED or not _PRINTED.match(answer):
        return answer
    for parse in (json.loads, lambda text: ast.literal_eval(_ARRAY.sub(r"\1", text.strip()))):
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(answer)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return answer
