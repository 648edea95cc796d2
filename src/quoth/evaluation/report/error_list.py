"""The questions that any run got wrong, as compact data for the page's searchable list."""

from collections.abc import Sequence
from typing import Any

from quoth.data.example import Example
from quoth.evaluation.report.figures import marks_of
from quoth.evaluation.report.runs import Result, Run
from quoth.evaluation.report.slices import error_kind


def error_list(examples: Sequence[Example], runs: Sequence[Run]) -> dict[str, Any]:
    """Each context is stored once. Offsets count code points, as everywhere in quoth."""
    kinds = [list(map(error_kind, examples, run.results, marks_of(examples, run))) for run in runs]
    contexts: dict[str, int] = {}
    rows = [
        {
            "id": example.id,
            "question": example.question,
            "context": contexts.setdefault(example.context, len(contexts)),
            "gold": list(
                dict.fromkeys((label.text, label.start) for label in example.labels or ())
            ),
            "kinds": [own[index] for own in kinds],
            "said": [
                [_said(example, each.results[index]) for each in (run, *run.members)]
                for run in runs
            ],
        }
        for index, example in enumerate(examples)
        if any(own[index] for own in kinds)
    ]
    names = [[each.name for each in (run, *run.members)] for run in runs]
    return {"names": names, "contexts": list(contexts), "rows": rows}


def _said(example: Example, result: Result | None) -> tuple[str, int | None, float | None] | None:
    if result is None:
        return None
    start = result.start
    if start is None and result.text:  # a predictions file: take the place nearest to the label
        near = (example.labels[0].start if example.labels else 0) or 0
        found = (
            example.context.find(result.text, near),
            example.context.rfind(result.text, 0, near + len(result.text)),
        )
        start = min((at for at in found if at >= 0), key=lambda at: abs(at - near), default=None)
    return result.text, start, None if result.confidence is None else round(result.confidence, 3)
