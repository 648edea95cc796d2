import json

import pytest

from quoth.data.example import Example, Label
from quoth.data.squad_writing import write_examples
from tests.support.commands import assert_refused, run, run_json

TEXT = "The ferry started in 1987."
EXAMPLES = [
    Example("when", "When did the ferry start?", TEXT, (Label("1987", 21),)),
    Example("who", "Who painted the lighthouse?", TEXT, ()),
]


@pytest.fixture
def data(tmp_path):
    return write_examples(tmp_path / "data.json", EXAMPLES)


@pytest.mark.parametrize("name", ["bert.json", "bidaf-elmo.json", "nlnet.json", "tinyroberta"])
def test_scores_equal_the_official_scripts(squad_dir, name):
    reference = squad_dir / "reference"
    official = json.loads((reference / "official-scores.json").read_text())
    (wanted,) = (scores for key, scores in official.items() if key.startswith(name))
    files = [reference / name]
    if name == "tinyroberta":
        files = [
            reference / f"{name}.spans.json",
            "--na-probs",
            reference / f"{name}.na-probs.json",
        ]
    scores = run_json("evaluate", squad_dir / "squad2-dev.json", "--predictions", *files)
    assert scores.pop("AvNA") > scores["exact"]
    assert scores == pytest.approx(wanted, rel=1e-12)


def test_predict_then_evaluate_equals_evaluating_the_model(fast, data, tmp_path):
    out, doubts = tmp_path / "new/predictions.json", tmp_path / "doubts.json"
    assert run("predict", data, "--out", out, "--na-probs", doubts).stdout == ""
    assert json.loads(out.read_text()) == {"when": "1987", "who": ""}
    from_files = run_json("evaluate", data, "--predictions", out, "--na-probs", doubts)
    assert from_files == run_json("evaluate", data, "--model", "fast")
    assert from_files["f1"] == from_files["AvNA"] == 100


def test_a_missing_prediction_is_wrong_and_reported(data, tmp_path):
    (tmp_path / "some.json").write_text('{"when": "1987"}')
    result = run("evaluate", data, "--predictions", tmp_path / "some.json")
    assert result.stdout.split()[:2] == ["exact", "50.00"]
    assert "1 of 2 predictions are missing" in result.stderr and "'who'" in result.stderr


def test_predict_never_overwrites_its_input(data):
    before = data.read_bytes()
    assert_refused(run("predict", data, "--out", data), "overwrite")
    assert data.read_bytes() == before


def test_a_bad_question_is_named_before_any_work(tmp_path):
    data = write_examples(tmp_path / "data.json", [*EXAMPLES, Example("odd", " ", TEXT, ())])
    assert_refused(run("evaluate", data), "'odd'", "blank")
