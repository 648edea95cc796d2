import json
import subprocess
import sys
from pathlib import Path

import pytest

from quoth.data.squad_writing import write_examples
from quoth.training.recipe import load_recipe, packaged_names
from studies.plan import Profile
from tests.support.commands import run, run_json
from tests.support.toy import toy_examples

ROOT = Path(__file__).parents[2]


def test_by_default_the_recipes_are_as_published_and_every_member_is_trained():
    runs = {own.name: own.recipe for own in Profile().runs([], [], [], None)}
    assert all(runs[name] == load_recipe(name) for name in packaged_names())
    assert {member for team in Profile().teams for member in team.members} <= runs.keys()
    assert runs["bidaf-attention-char200-seed3"].seed == 3


def test_the_cpu_profile_keeps_to_its_budget():
    profile = Profile.named("cpu")
    minutes = {own.name: own.recipe.minutes for own in profile.runs([], [], [], None)}
    assert minutes.keys() >= set(packaged_names())
    assert sum(minutes.values()) <= 12 * 60 and max(minutes.values()) <= 150
    assert {member for team in profile.teams for member in team.members} <= minutes.keys()


def test_extra_recipes_and_seeds(tmp_path):
    (tmp_path / "bidaf-mine.toml").write_text('base = "bidaf"')
    runs = Profile.named("cpu").runs([str(tmp_path / "bidaf-mine.toml")], [7], ["*mine*"], "v.txt")
    assert [(r.name, r.recipe.seed, r.recipe.minutes, r.recipe.word_vectors) for r in runs] == [
        ("bidaf-mine", 0, 30, "v.txt"),
        ("bidaf-mine-seed7", 7, 30, "v.txt"),
    ]


@pytest.fixture
def reproduce(toy_settings, tmp_path):
    def call(*only, steps=30, questions=24):
        data = write_examples(tmp_path / "toy.json", toy_examples(questions))
        settings = toy_settings("bert", max_steps=steps, evaluations=2, learning_rate=0.005)
        lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
        (tmp_path / "toy.toml").write_text("\n".join(['[recipes."bert-*"]', *lines]))
        command = [sys.executable, "-m", "studies", "--profile", tmp_path / "toy.toml", "--only"]
        command += [*only, "--train", data, "--dev", data, "--out", tmp_path / "out"]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr.count(": training into")

    return call


def test_runs_ensembles_tables_and_a_report(reproduce, tmp_path):
    assert reproduce("bert-*") == 4
    out, data = tmp_path / "out", tmp_path / "toy.json"
    (model,) = out.glob("models/bert-256-*")
    metrics = json.loads((out / "results/bert-256/metrics.json").read_text())
    assert metrics == run_json("evaluate", data, "--model", model, "--raw")

    members = [out / f"results/bert-{n}" for n in ("128-multiplicative", "128", "256", "384")]
    vote = ("--rule", "vote", "--weights", "1,1,2,2", "--out", tmp_path / "vote")
    assert run("ensemble", *members, *vote).returncode == 0
    predictions = (out / "results/vote-1122/predictions.json").read_text()
    assert predictions == (tmp_path / "vote/predictions.json").read_text()
    tables = (out / "tables.md").read_text("utf-8")
    assert f"| `bert-256` | {metrics['exact']:.2f} | {metrics['f1']:.2f} |" in tables
    assert "75.72 / 78.34" in tables and "`bert-256` against `bert-128`" in tables
    assert "vote-1122" in (out / "report.html").read_text("utf-8")
    assert str(tmp_path.parent) not in (out / "results/bert-256/run.json").read_text()


def test_only_the_very_same_run_is_skipped(reproduce):
    assert reproduce("bert-128", steps=2) == 1
    assert reproduce("bert-128", steps=2) == 0
    assert reproduce("bert-128", steps=3) == 1
    assert reproduce("bert-128", steps=3, questions=25) == 1
