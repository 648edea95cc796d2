import pytest

import quoth
from quoth.training.learner import network_config, network_module
from quoth.training.recipe import load_recipe, packaged_names, parse_assignments
from tests.support.commands import run, run_json


def test_the_list_needs_no_torch_and_has_the_published_scores():
    listed = {recipe["name"]: recipe["published"] for recipe in run_json("recipes", core_only=True)}
    assert len(listed) == 15
    assert {n for n, scores in listed.items() if not scores} == {
        "bidaf-char200",
        "bidaf-cpu",
        "finetune",
    }
    assert listed["bert-256"] == {"exact": 72.92, "f1": 76.30}


@pytest.mark.parametrize("name", packaged_names())
def test_every_recipe_names_only_settings_that_its_network_has(name):
    table = load_recipe(name).network
    config = network_config(network_module(table.get("kind", "transformer")), table)
    assert all(getattr(config, key) == value for key, value in table.items() if key != "kind")


def test_a_printed_recipe_is_a_recipe_file(tmp_path):
    path = tmp_path / "qanet-char-cnn.toml"
    path.write_text(run("recipes", "qanet-char-cnn").stdout)
    assert load_recipe(path) == load_recipe("qanet-char-cnn")


def test_a_users_file_as_notepad_saves_it(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b'\xef\xbb\xbfbase = "bidaf-char64"\r\n[network]\r\ndropout = 0.3\r\n')
    recipe = load_recipe(
        path, parse_assignments(["schedule=step", "betas=[0.5, 0.6]", "hidden_width = 8"])
    )
    assert (recipe.optimizer, recipe.schedule, recipe.betas) == ("adadelta", "step", (0.5, 0.6))
    assert recipe.network == {
        "kind": "bidaf",
        "hidden_width": 8,
        "dropout": 0.3,
        "character_width": 64,
    }
    assert recipe.published == {}


def test_a_given_budget_replaces_the_recipes_own():
    assert load_recipe("bidaf-cpu").minutes == 30
    assert load_recipe("bidaf-cpu", {"epochs": 3}).minutes is None


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("bidaff", {}, "did you mean 'bidaf'"),
        ("bidaf", {"learning_rat": 1}, "did you mean 'learning_rate'"),
        ("bidaf", {"lr": 1}, "did you mean 'learning_rate'"),
        ("bidaf", {"network.hiden_width": 1}, "did you mean 'hidden_width'"),
        ("bidaf", {"batch_size": 0}, "batch_size cannot be 0"),
        ("bidaf", {"hidden_width": "wide"}, "hidden_width cannot be 'wide'"),
        ("bidaf", {"optimizer": "sgd"}, "adadelta"),
        ("bidaf", {"kind": "lstm"}, "bidaf, qanet, transformer"),
        ("bidaf", {"encoder": "fast"}, "no encoder"),
        ("qanet-char64", {"attention_heads": 3}, "3 attention heads"),
        ("bidaf", {"dropout": 1}, "dropout cannot be 1: input should be less than 1"),
        ("bidaf", {"dropout": -0.1}, "dropout cannot be -0.1"),
        ("qanet-char64", {"character_dropout": 5}, "character_dropout cannot be 5"),
        ("qanet-char64", {"stochastic_depth": 10}, "stochastic_depth cannot be 10"),
        ("bert-128", {"dropout": 10}, "dropout cannot be 10"),
        ("bert-128", {"overlap": 128}, "does not fit"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_is_written(
    toy_settings, toy_file, tmp_path, name, settings, message
):
    usual = toy_settings(name) if name in packaged_names() else {}
    with pytest.raises(quoth.InputError, match=message):
        quoth.train(name, train=toy_file, out=tmp_path / "out", **usual | settings)
    assert not list(tmp_path.iterdir())
