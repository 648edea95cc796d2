"""`quoth.ensemble`: joins models into a model, or saved candidates into results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from quoth.data.example import Example
from quoth.data.labelled import DataName
from quoth.data.predictions import PREDICTIONS, write_by_id
from quoth.errors import InputError
from quoth.evaluation.answering import (
    Progress,
    read_labelled,
    readings_of,
    saved_file,
    short_names,
    silently,
)
from quoth.evaluation.folds import folds
from quoth.evaluation.reliability import raw_scores
from quoth.evaluation.saved import CANDIDATES, Saved, checksum, write_saved
from quoth.evaluation.search import Choice, Search
from quoth.reading.checks import check_probability
from quoth.reading.copying import copy_members
from quoth.reading.deciding import RAW
from quoth.reading.loading import load
from quoth.reading.manifest import Manifest, write_manifest
from quoth.reading.places import ModelName, locate
from quoth.reading.rules import Rule, RuleName
from quoth.storage import atomic_folder

MOST_PASSED_ON = 0.4


@dataclass(frozen=True, kw_only=True)
class Joined:
    """The ensemble that was made and, with dev questions, its raw scores and its members'."""

    members: list[str]
    rule: Rule
    member_scores: dict[str, dict[str, float]] = field(default_factory=dict)
    scores: dict[str, float] | None = None
    cross_validated: bool = False
    """True if something was fitted: then `scores` come from fits that had not seen the article."""
    passed_on: float | None = None
    """The share of questions that a cascade's first member did not settle."""


def ensemble(
    members: Sequence[ModelName],
    *,
    rule: RuleName,
    out: ModelName,
    weights: Sequence[float] | None = None,
    dev: DataName | None = None,
    search: bool = False,
    cut_off: float | None = None,
    most_passed_on: float = MOST_PASSED_ON,
    progress: Progress = silently,
) -> Joined:
    """Join models into the model folder `out`, for `quoth.load`.

    If any member is a candidates file, `out` gets the ensemble's candidates and predictions
    instead. `search` picks members and weights on `dev`; a cascade's `cut_off` is fitted there
    unless it is given.
    """
    if isinstance(members, str) or len(members) < 2:
        raise InputError("an ensemble needs at least two members")
    given = Rule(rule, None if weights is None else tuple(weights), cut_off)
    given.check(len(members))
    check_probability("the share passed on", most_passed_on)
    files = [saved_file(member) for member in members]
    _check_request(
        given, search=search, has_dev=dev is not None, mixed=any(files) and not all(files)
    )
    names, examples = short_names(members), [] if dev is None else read_labelled(dev)
    for member in (m for m, file in zip(members, files, strict=True) if not file):
        load(member)  # a member that cannot answer is refused now, and not when first asked

    with atomic_folder(Path(out)) as draft:
        choice, saved = Choice(tuple(range(len(members))), given), []
        if examples or any(files):
            saved = [
                readings_of(m, n, examples, progress) for m, n in zip(members, names, strict=True)
            ]
        joined = Joined(members=names, rule=given)
        if examples:
            table = Search(examples, list(zip(*(own.of(examples) for own in saved), strict=True)))
            fit = partial(table.members_and_weights, rule) if search else None
            if rule == "cascade" and cut_off is None:
                fit = partial(table.cut_off, most_passed_on)
            choice, joined = _fit_and_judge(table, names, choice, fit)
        if any(files):
            _write_results(draft, Path(out).name, choice, saved, examples)
        else:
            places = [locate(members[index]) for index in choice.members]
            entries = copy_members(joined.members, places, draft, offline=False)
            write_manifest(draft, Manifest(kind="ensemble", members=entries, rule=choice.rule))
    return joined


def _check_request(rule: Rule, *, search: bool, has_dev: bool, mixed: bool) -> None:
    if search and (rule.name == "cascade" or rule.weights):
        raise InputError("--search works with vote or max-pair, and finds the weights itself")
    if not has_dev and (search or mixed):
        cause = "--search needs" if search else "models and candidates files together need"
        raise InputError(f"{cause} labelled questions; give --dev")
    if not has_dev and rule.name == "cascade" and rule.cut_off is None:
        raise InputError("a cascade needs a cut-off; give --dev to fit one, or --cut-off")


def _fit_and_judge(
    table: Search, names: list[str], choice: Choice, fit: Callable[[Sequence[int]], Choice] | None
) -> tuple[Choice, Joined]:
    examples, rows = table.examples, table.readings
    choices = dict.fromkeys(range(len(examples)), choice)
    if fit is not None:
        for known, held in folds(examples):
            choices |= dict.fromkeys(held, fit(known))
        choice = fit(list(range(len(examples))))
    combined = [choices[index].combine(row) for index, row in enumerate(rows)]
    passed_on = sum(len(reading.members) > 1 for reading in combined) / len(combined)
    by_member = zip(names, zip(*rows, strict=True), strict=True)
    return choice, Joined(
        members=[names[index] for index in choice.members],
        rule=choice.rule,
        member_scores={name: raw_scores(examples, own) for name, own in by_member},
        scores=raw_scores(examples, combined),
        cross_validated=fit is not None,
        passed_on=passed_on if choice.rule.name == "cascade" else None,
    )


def _write_results(
    folder: Path, name: str, choice: Choice, saved: Sequence[Saved], examples: Sequence[Example]
) -> None:
    """Of the dev questions or, without any, of all the questions in the files."""
    checks = {example.id: checksum(example) for example in examples}
    checks = checks or {key: check for own in saved for key, check in own.checks.items()}
    for own in saved:
        own.require(checks)
    readings = {key: choice.combine([own.readings[key] for own in saved]) for key in checks}
    member_names = tuple(saved[index].name for index in choice.members)
    write_saved(folder / CANDIDATES, Saved(name, RAW, member_names, readings, checks))
    write_by_id(
        folder / PREDICTIONS, ((key, RAW.decide(own).text) for key, own in readings.items())
    )
