"""Checks that each answer is where its label says, and finds it when it is not."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from quoth.data.example import Example, Label
from quoth.documents.scripts import INSIDE_NUMBER

_MOST_RECOUNTED = 100
_QUOTES = {
    **dict.fromkeys("'\u2018\u2019", "['\u2018\u2019]"),
    **dict.fromkeys('"\u201c\u201d', '["\u201c\u201d]'),
}


@dataclass(frozen=True)
class Finding:
    """Something that was done to one label, or could not be."""

    id: str
    kind: Literal["located", "repaired", "guessed", "left out"]
    detail: str


def verify(examples: Iterable[Example]) -> tuple[list[Example], list[Finding]]:
    """The examples that can be trained on, with every label at its true offset.

    A question whose labels cannot be placed is left out. It never becomes unanswerable.
    """
    usable, findings = [], []
    for example in examples:
        if example.labels is None:
            findings.append(Finding(example.id, "left out", "it has no label"))
            continue
        placed = []
        for label in example.labels:
            found, finding = _place(example, label)
            placed += [found] if found else []
            findings += [finding] if finding and not label.is_variant else []
        if placed or not example.labels:
            usable.append(replace(example, labels=tuple(placed)))
    return usable, findings


def with_true_offsets(examples: Iterable[Example]) -> list[Example]:
    """For scoring: every question and every label's text stay, and a false offset becomes None."""

    def checked(example: Example, label: Label) -> Label:
        found, _ = _place(example, label)
        if found is None or len(found.text) != len(label.text.strip()):
            return Label(label.text)
        return Label(label.text.strip(), found.start)

    return [
        replace(e, labels=tuple(checked(e, label) for label in e.labels)) if e.labels else e
        for e in examples
    ]


def _place(example: Example, label: Label) -> tuple[Label | None, Finding | None]:
    context, text = example.context, label.text.strip()
    if not text:
        return None, Finding(example.id, "left out", "its answer is blank")
    given = None if label.start is None else label.start + label.text.index(text)
    if given is not None and context.startswith(text, given):
        return Label(text, given), None
    places = _occurrences(context, text) if len(text) <= 2 * len(context) else []
    if not places:
        return None, Finding(example.id, "left out", f"{text[:80]!r} is not in the context")
    recounted = [
        place for place in places[:_MOST_RECOUNTED] if given in _other_counts(context, place[0])
    ]
    places = recounted[:1] or places
    start, end = min(places, key=lambda place: abs(place[0] - (given or 0)))
    detail = f"{text[:80]!r} is at {start}, " + (
        "and had no offset" if given is None else f"not {given}"
    )
    if len(places) == 1:
        is_exact = given is None and context[start:end] == text
        finding = Finding(example.id, "located" if is_exact else "repaired", detail)
        return Label(context[start:end], start), finding
    detail += f"; it is the {'first' if given is None else 'nearest'} of {len(places)} occurrences"
    return Label(context[start:end], start), Finding(example.id, "guessed", detail)


def _other_counts(context: str, at: int) -> set[int]:
    """The offset as other tools give it: in UTF-16 units, in bytes, or with other line endings."""
    before = context[:at]
    units = len(before.encode("utf-16-le", "replace")) // 2
    endings = (0, -before.count("\r\n"), before.count("\n"))
    return {len(before.encode(errors="replace")), *(n + e for n in (at, units) for e in endings)}


def _occurrences(context: str, text: str) -> list[tuple[int, int]]:
    """Whole words before parts of words; then the exact text before other case or spacing."""
    loose = "|".join(_loosely(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    parts = []
    for pattern in (re.escape(text), f"(?i:{loose})"):
        found = [match.span(1) for match in re.finditer(f"(?=({pattern}))", context)]
        if whole := [p for p in found if not (_joins(context, p[0]) or _joins(context, p[1]))]:
            return whole
        # Part of a word may be meant, as with a plural. Part of a number is another number.
        parts += [p for p in found if not (_in_number(context, p[0]) or _in_number(context, p[1]))]
    return list(dict.fromkeys(parts))


def _loosely(text: str) -> str:
    """A pattern that allows other spaces and quotes, and an apostrophe that the label lost."""

    def piece(character: str) -> str:
        if character == "s":
            return "['\u2019]?s"
        return r"\s+" if character == " " else _QUOTES.get(character) or re.escape(character)

    first, *rest = list(" ".join(text.split()))
    return (_QUOTES.get(first) or re.escape(first)) + "".join(map(piece, rest))


def _joins(context: str, at: int) -> bool:
    return _in_number(context, at) or (0 < at < len(context) and context[at - 1 : at + 1].isalnum())


def _in_number(context: str, at: int) -> bool:
    between_digits = 0 < at < len(context) and context[at - 1 : at + 1].isdecimal()
    return between_digits or bool(INSIDE_NUMBER.match(context, at))
