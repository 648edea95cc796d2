"""Puts a file's questions to a reader, or takes the readings that were saved from one."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from quoth.data.example import Example
from quoth.data.labelled import DataName, read_examples
from quoth.errors import DataError, InputError
from quoth.evaluation.metric import require_labels
from quoth.evaluation.saved import CANDIDATES, Saved, checksum, read_saved
from quoth.reading.checks import check_pair
from quoth.reading.loading import load
from quoth.reading.places import ModelName, holds_model
from quoth.reading.reader import Reader
from quoth.reading.spans import Reading

Progress = Callable[[Iterable[Any], int], Iterable[Any]]
"""Passes results through, given how many there will be."""


def silently(readings: Iterable[Reading], total: int) -> Iterable[Reading]:
    """No progress is shown."""
    return readings


def fault_of(example: Example) -> str | None:
    """Why a question cannot be asked, if so."""
    try:
        check_pair((example.question, example.context))
    except InputError as error:
        return example.fault or str(error)
    return example.fault


def pairs_of(examples: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """The questions and contexts, all checked first so that a long run cannot fail at its end."""
    for example in examples:
        if fault := fault_of(example):
            raise DataError(f"{example.whereabouts}: {fault}")
    return ((example.question, example.context) for example in examples)


def read_labelled(name: DataName) -> list[Example]:
    """A file's questions, all of which must be labelled."""
    examples = read_examples(name)
    pairs_of([example for example in examples if example.fault])
    require_labels(examples)
    return examples


def read_all(reader: Reader, name: str, examples: Sequence[Example], progress: Progress) -> Saved:
    """The reader's readings of every question."""
    readings = progress(reader.read(pairs_of(examples)), len(examples))
    return Saved(
        name,
        reader.decider,
        reader.member_names,
        {example.id: reading for example, reading in zip(examples, readings, strict=True)},
        {example.id: checksum(example) for example in examples},
    )


def saved_file(run: ModelName, inside: str = CANDIDATES) -> Path | None:
    """The file that a run's name stands for: itself, or one `inside` a folder that is no model."""
    paths = () if holds_model(run) else (Path(run), Path(run, inside))
    return next((path for path in paths if os.path.isfile(path)), None)


def readings_of(
    run: ModelName, name: str, examples: Sequence[Example], progress: Progress
) -> Saved:
    """From saved candidates, or else from a model, which then reads the questions."""
    path = saved_file(run)
    return read_saved(path, name) if path else read_all(load(run), name, examples, progress)


def short_names(runs: Sequence[ModelName]) -> list[str]:
    """A different name for each run, with as little of its path as that takes."""

    def name_of(run: ModelName, depth: int) -> str:
        *folders, last = Path(os.path.abspath(run)).parts
        stem = last.removesuffix(".gz").removesuffix(".jsonl").removesuffix(".json")
        says_nothing = stem in ("candidates", "predictions") and len(Path(run).parts) > 1
        return "/".join((folders if says_nothing else [*folders, stem])[-depth:])

    names = [name_of(run, 1) for run in runs]
    if len(set(names)) < len(set(map(str, runs))):
        names = [name_of(run, min(2, len(Path(run).parts) or 1)) for run in runs]
    earlier = [names[:index].count(name) for index, name in enumerate(names)]
    return [f"{name} ({n + 1})" if n else name for name, n in zip(names, earlier, strict=True)]
