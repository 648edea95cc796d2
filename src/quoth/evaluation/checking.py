"""`quoth check`: what a labelled file holds, and what is wrong with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from quoth.data.example import Example
from quoth.data.labels import verify
from quoth.evaluation.answering import fault_of
from quoth.reading.calibration import question_key


@dataclass(frozen=True)
class Problem:
    """Something about one question."""

    id: str
    place: str
    kind: str
    detail: str


@dataclass(frozen=True)
class Checked:
    """The counts, each problem, and the questions that can be used, with true offsets."""

    counts: dict[str, int]
    problems: list[Problem]
    repaired: list[Example]


def check(examples: Sequence[Example]) -> Checked:
    """The repaired set lacks the questions whose answers cannot be placed. Duplicates stay."""
    problems: list[Problem] = []
    repaired, first_of = [], dict[tuple[str, str], Example]()
    for example in examples:

        def report(kind: str, detail: str, example: Example = example) -> None:
            problems.append(Problem(example.id, example.place, kind, detail))

        if fault := fault_of(example):
            report("unusable", fault)
            continue
        usable, findings = verify([example]) if example.labels else ([example], [])
        for finding in findings:
            if finding.kind != "located":
                report(
                    "unplaceable" if finding.kind == "left out" else finding.kind, finding.detail
                )
        first = first_of.setdefault(_key(example), example)
        if first is not example:
            same = "the same" if _texts(first) == _texts(example) else "other"
            report("duplicate", f"it repeats {first.whereabouts}, with {same} answers")
        repaired += usable
    return Checked(_counts(examples, problems), problems, repaired)


def overlap(examples: Sequence[Example], others: Sequence[Example]) -> dict[str, list[str]]:
    """The ids of the questions that the other file has too, and of those whose context it has."""
    keys = {_key(other) for other in others if not other.fault}
    contexts = {context for _, context in keys}
    own = [(example.id, _key(example)) for example in examples if not example.fault]
    return {
        "questions": [name for name, key in own if key in keys],
        "contexts": [name for name, key in own if key[1] in contexts],
    }


def _counts(examples: Sequence[Example], problems: Sequence[Problem]) -> dict[str, int]:
    kinds = Counter(problem.kind for problem in problems)
    unusable = {problem.id for problem in problems if problem.kind == "unusable"}
    usable = [example for example in examples if example.id not in unusable]
    return {
        "questions": len(examples),
        "contexts": len({example.context for example in usable}),
        "answerable": sum(bool(example.labels) for example in usable),
        "unanswerable": sum(example.labels == () for example in usable),
        "unlabelled": sum(example.labels is None for example in usable),
        "unusable": len(unusable),
        "repaired": kinds["repaired"] + kinds["guessed"],
        "guessed": kinds["guessed"],
        "unplaceable": kinds["unplaceable"],
        "duplicates": kinds["duplicate"],
    }


def _key(example: Example) -> tuple[str, str]:
    return question_key(example.question), _tidy(example.context)


@lru_cache(maxsize=16)
def _tidy(context: str) -> str:
    return " ".join(context.lower().split())


def _texts(example: Example) -> set[str] | None:
    return None if example.labels is None else {label.text.strip() for label in example.labels}
