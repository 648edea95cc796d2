"""Tells which of a table's columns holds the question, which the context, and so on."""

import re
from collections.abc import Iterable, Mapping, Sequence

from quoth.errors import DataError, InputError

# For each role, the names that plainly mean it, and then those that do only for want of any other.
NAMES = {
    "question": ("question questions question_text", "query q"),
    "context": (
        "context contexts passage paragraph",
        "text content document_text article body story document",
    ),
    "answer": (
        "answer answers answer_text answers_text",
        "text gold_answer expected_answer correct_answer ground_truth gold a",
    ),
    "start": (
        "answer_start answers_answer_start",
        "start offset start_index start_char answer_offset",
    ),
    "id": ("id", "qid question_id qas_id"),
    "file": (
        "file",
        "path file_path filepath document_path document_file",
        "file_name filename",
        "document doc",
    ),
    "title": ("title", "document_id doc_id"),
    "unanswerable": ("is_impossible", "unanswerable impossible no_answer"),
    "category": ("answer_category",),
}
SHEET = "sheet"

Choices = Mapping[str, str]
"""The user's own column for some roles, and perhaps the sheet. A blank name means no column."""


class NoColumnError(DataError):
    """These names are no header: one that every question needs is missing."""


def parse_choices(assignments: Iterable[str]) -> dict[str, str]:
    """`role=name` pairs."""
    choices = {}
    for assignment in assignments:
        role, equals, name = assignment.partition("=")
        if not equals:
            raise InputError(f"cannot read --column {assignment!r}; write it as question=NAME")
        choices[role.strip().lower()] = name.strip()
    return choices


def check_choices(choices: Choices) -> None:
    """Refuse a role that does not exist."""
    if unknown := [role for role in choices if role not in (*NAMES, SHEET)]:
        raise InputError(f"--column has no role {unknown[0]!r}; use {', '.join(NAMES)} or {SHEET}")


def find_roles(
    names: Sequence[str], choices: Choices, *, needs_context: bool = True
) -> dict[str, str]:
    """The column that plays each role."""
    roles = {
        role: _chosen(names, role, name) for role, name in choices.items() if name and role != SHEET
    }
    doubts = []
    for role, tiers in NAMES.items():
        free = [name for name in names if name not in roles.values()]
        for tier in () if role in choices else tiers:
            if found := [name for name in free if _plain(name) in tier.split()]:
                roles[role] = found[0]
                if found[1:] and role in ("question", "context", "answer"):
                    doubts.append((role, found))
                break
    if "question" not in roles:
        raise _missing("question", names)
    if needs_context and "context" not in roles and "file" not in roles:
        raise _missing("context", names)
    for role, (first, second, *_) in doubts:
        raise DataError(
            f"both {first!r} and {second!r} could be the {role}; choose with --column {role}=NAME"
        )
    return roles


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with "_2", "_3" and so on where one is already in use, in any letter case."""
    used, result = {name.lower() for name in taken}, []
    for name in names:
        number, own = 1, name
        while own.lower() in used:
            own = f"{name}_{(number := number + 1)}"
        used.add(own.lower())
        result.append(own)
    return result


def _chosen(names: Sequence[str], role: str, wanted: str) -> str:
    found = [name for name in names if name == wanted] or [
        n for n in names if _plain(n) == _plain(wanted)
    ]
    if not found:
        raise NoColumnError(f"there is no column {wanted!r} for the {role} among {_listed(names)}")
    return found[0]


def _missing(role: str, names: Sequence[str]) -> NoColumnError:
    return NoColumnError(
        f"there is no {role!r} among {_listed(names)}; name it with --column {role}=NAME"
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) + (", ..." if names[12:] else "")


def _plain(name: str) -> str:
    """ "Answer Text", "answer-text" and "answerText" are all "answer_text"."""
    return "_".join(
        re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", name[:200]).lower())
    )
