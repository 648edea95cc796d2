"""Forms the ensembles from their members' evidence, and cross-validates what can be fitted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from quoth.data.example import Example
from quoth.evaluation.fitting import fit
from quoth.evaluation.folds import folds
from quoth.evaluation.metric import score
from quoth.evaluation.search import Search
from quoth.reading.deciding import RAW
from studies.evidence import Evidence, read_results, write_evidence
from studies.plan import Team


def form_teams(results: Path, teams: Iterable[Team], dev: Sequence[Example]) -> None:
    """Those whose members are all there."""
    found = read_results(results, dev)
    for team in teams:
        if found.keys() >= set(team.members):
            members = [found[name] for name in team.members]
            facts = {
                "members": {own.name: own.facts["identity"] for own in members},
                "rule": asdict(team.rule),
                "published": team.published,
                "minutes": round(sum(own.facts["minutes"] for own in members), 1),
            }
            rows = zip(*(own.readings for own in members), strict=True)
            joined = Evidence(team.name, facts, list(map(team.rule.combine, rows)), [])
            write_evidence(results / team.name, joined, dev, spans=1)


def fitted_f1(result: Evidence, found: Mapping[str, Evidence], dev: Sequence[Example]) -> float:
    """With a threshold, and an ensemble's members and weights, fitted on the other articles."""
    columns = [found[name].readings for name in result.facts.get("members", ())]
    search, texts = Search(dev, list(zip(*columns, strict=True))), {}
    for known, held in folds(dev):
        readings = result.readings
        if columns:
            choice = search.members_and_weights(result.facts["rule"]["name"], known)
            readings = list(map(choice.combine, search.readings))
        decider = fit([dev[i] for i in known], [readings[i] for i in known], RAW)
        texts |= {dev[i].id: decider.decide(readings[i]).text for i in held}
    return score(dev, texts)["f1"]
