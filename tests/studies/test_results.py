"""The published figures follow from the committed evidence."""

import json

import pytest

from quoth.data.predictions import read_predictions
from quoth.evaluation.answering import read_labelled
from quoth.evaluation.metric import score
from quoth.reading.deciding import RAW
from studies.__main__ import ROOT
from studies.evidence import read_results
from studies.plan import Profile
from studies.tables import Tables, fill

RESULTS = ROOT / "results"


@pytest.fixture(scope="module")
def dev(squad_dir):
    return read_labelled(squad_dir / "squad2-dev.json")


@pytest.fixture(scope="module")
def found(dev):
    return read_results(RESULTS, dev)


def test_predictions_and_metrics_follow_from_the_candidates(found, dev):
    assert found
    teams = {team.name: team for team in Profile.named("cpu").teams}
    for name, own in found.items():
        predictions = read_predictions(RESULTS / name / "predictions.json")
        assert list(predictions.values()) == [RAW.decide(r).text for r in own.readings]
        metrics = json.loads((RESULTS / name / "metrics.json").read_text())
        assert metrics.items() >= score(dev, predictions).items() and metrics["total"] == 6078
        if name in teams:
            rows = zip(*(found[member].readings for member in teams[name].members), strict=True)
            joined = [RAW.decide(teams[name].rule.combine(row)).text for row in rows]
            assert list(predictions.values()) == joined


def test_the_tables_follow_from_the_candidates(found, dev):
    page = (ROOT / "docs/results.md").read_text("utf-8")
    assert "<!-- table: scores -->" in page
    assert fill(page, Tables(found, dev).all()) == page


def test_the_evidence_is_small():
    assert 0 < sum(path.stat().st_size for path in RESULTS.glob("*/*")) < 15e6
