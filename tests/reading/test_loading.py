import json
import shutil

import pytest
import torch

import quoth
from tests.support.models import save_tiny_model


@pytest.fixture
def folder(tiny_bert, tmp_path):
    return shutil.copytree(tiny_bert, tmp_path / "model")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 64, "overlap": 64}, "overlap of 64 tokens does not fit.*at most 45"),
        ({"overlap": 384}, "does not fit"),
        ({"overlap": -1}, "at least 0"),
        ({"window": 513}, "at most 512"),
        ({"precision": "int4"}, "'int8' or 'float32'"),
        ({"threads": 0}, "at least 1"),
        ({"device": "abacus"}, "cannot be used"),
    ],
)
def test_bad_options(tiny_bert, options, message):
    with pytest.raises(quoth.InputError, match=message):
        quoth.load(tiny_bert, **options)


def test_a_model_with_few_positions_gets_a_window_that_fits(tmp_path):
    reader = quoth.load(save_tiny_model(tmp_path, "roberta", max_position_embeddings=66))
    assert reader.model.windowing.window == 64
    assert reader.ask("Who?", "Ada lives here. " * 50, always_answer=True)


def test_no_answer_head(tmp_path):
    with pytest.raises(quoth.ModelError, match="no trained answer head"):
        quoth.load(save_tiny_model(tmp_path, "bert", answer_head=False))


def test_only_pickled_weights(folder):
    (folder / "model.safetensors").unlink()
    torch.save({}, folder / "pytorch_model.bin")
    with pytest.raises(quoth.ModelError, match="only pickled"):
        quoth.load(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer_config.json"])
def test_a_file_cut_short_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(quoth.ModelError, match=name):
        quoth.load(folder)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [({"format_version": 99}, "upgrade quoth"), ({"format_version": 1, "head": "x"}, "at head")],
)
def test_a_manifest_that_cannot_be_followed(folder, manifest, message):
    (folder / "quoth.json").write_text(json.dumps(manifest))
    with pytest.raises(quoth.ModelError, match=message):
        quoth.load(folder)


def test_a_model_folder_comes_before_the_preset_of_its_name(folder, monkeypatch):
    monkeypatch.chdir(folder.rename(folder.with_name("fast")).parent)
    assert quoth.load("fast").model.tokenizer.size < 1000
    assert quoth.load().model.tokenizer.size > 50_000


@pytest.mark.parametrize("name", ["", "./nowhere", "/no/such/folder", "two words"])
def test_a_name_that_cannot_be_a_hub_model(name):
    with pytest.raises(quoth.ModelError, match="no model"):
        quoth.load(name)
