"""Brings models, candidates, prediction files and training folders to one shape."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from quoth.data.example import Example
from quoth.data.log import read_log
from quoth.data.predictions import PREDICTIONS, read_predictions
from quoth.errors import DataError
from quoth.evaluation.answering import Progress, readings_of, saved_file
from quoth.evaluation.fitting import cross_validated
from quoth.evaluation.folds import fingerprint
from quoth.evaluation.saved import is_saved
from quoth.reading.answer import Answer
from quoth.reading.deciding import RAW
from quoth.reading.places import ModelName


@dataclass(frozen=True)
class Result:
    """What a run said of one question. A predictions file has no confidence and no offsets."""

    text: str
    start: int | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Run:
    """A result for each question, or None where there is none."""

    name: str
    results: Sequence[Result | None]
    members: Sequence["Run"] = ()
    log: list[dict[str, Any]] = field(default_factory=list)
    cross_validated: bool = False
    """Its threshold and confidence were fitted on these questions, and so refitted by folds."""


def open_run(
    run: ModelName, name: str, examples: Sequence[Example], *, raw: bool, progress: Progress
) -> Run:
    """The run's results, from its files if it has any, or else by asking its model."""
    file, log = saved_file(run) or saved_file(run, PREDICTIONS), read_log(Path(run))
    if file is not None and not is_saved(file):
        texts = read_predictions(file)
        if not any(example.id in texts for example in examples):
            raise DataError(
                f"{file} has none of these questions' ids; name the data that it was made from"
            )
        return Run(
            name, [Result(texts[e.id]) if e.id in texts else None for e in examples], log=log
        )

    saved = readings_of(run, name, examples, progress)
    readings, decider = saved.of(examples), RAW if raw else saved.decider
    refit = decider.calibration is not None and decider.calibration.fitted_on == fingerprint(
        examples
    )
    answers = cross_validated(examples, readings, RAW) if refit else map(decider.decide, readings)
    members = [
        Run(
            member,
            [_result(RAW.decide(r.members[n])) if n < len(r.members) else None for r in readings],
        )
        for n, member in enumerate(saved.member_names)
    ]
    return Run(name, list(map(_result, answers)), members, log, refit)


def _result(answer: Answer) -> Result:
    return Result(answer.text, answer.start, answer.confidence)
