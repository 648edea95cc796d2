import json
import re
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from zipfile import ZipFile

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import quoth
from quoth.data.example import Label
from quoth.data.squad_writing import write_examples
from quoth.evaluation.folds import fingerprint
from quoth.training import devices, export
from quoth.training.monitor import Monitor
from tests.support.commands import run, run_json
from tests.support.server import serving
from tests.support.toy import as_flags, read_log, toy_examples

QUICK = {"max_steps": 4, "evaluations": 1, "batch_size": 8}


class Notes(Monitor):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"


@pytest.fixture
def train(toy_settings, toy_file, tmp_path):
    def train(name="bidaf", out="out", **changes):
        usual = {"train": toy_file, "dev": toy_file, "out": tmp_path / out}
        return quoth.train(name, **usual | toy_settings(name, **QUICK) | changes)

    return train


@pytest.mark.parametrize("name", ["bidaf-cpu", "bert-128"])
def test_the_folder_scores_without_torch_as_the_run_reported(trained, toy_file, tmp_path, name):
    outcome = trained[name]
    assert run("fetch", outcome.folder, "--out", tmp_path, core_only=True).returncode == 0
    scores = run_json("evaluate", toy_file, "--model", tmp_path, "--raw", core_only=True)
    assert scores["f1"] == pytest.approx(outcome.exported["f1"])
    assert quoth.load(tmp_path).decider.calibration.fitted_on == fingerprint(toy_examples(16))


def test_a_linear_head_is_also_a_hugging_face_folder(trained):
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    folder = trained["bert-128"].folder
    _, report = AutoModelForQuestionAnswering.from_pretrained(folder, output_loading_info=True)
    assert not report["missing_keys"] and AutoTokenizer.from_pretrained(folder)("who")["input_ids"]


def test_both_logs_agree_and_the_best_model_is_kept(trained):
    outcome = trained["bidaf-cpu"]
    dev, events = (
        read_log(outcome.folder, "dev"),
        EventAccumulator(str(outcome.folder / "tensorboard")),
    )
    assert [entry["step"] for entry in dev] == [10, 20, 30, 40]
    for split, key in (("train", "loss"), *(("dev", k) for k in ("loss", "exact", "f1", "AvNA"))):
        logged = [entry[key] for entry in read_log(outcome.folder, split)]
        assert [
            event.value for event in events.Reload().Scalars(f"{split}/{key}")
        ] == pytest.approx(logged)
    assert outcome.after["f1"] == max(entry["f1"] for entry in dev)


@pytest.mark.parametrize("name", ["bidaf-cpu", "bert-128"])
def test_finetuning_keeps_the_better_weights(trained, toy_file, tmp_path, name):
    start, examples = trained[name], toy_examples(16)
    wrong = [replace(e, labels=(Label(e.context[:2], 0),)) for e in examples]
    usual = {"dev": toy_file, "encoder": start.folder, "learning_rate": 0.005, "threads": 1}
    usual |= {"mixed_precision": "off", "device": "cpu", "evaluations": 1}
    wrong_file = write_examples(tmp_path / "wrong.json", wrong)
    spoilt = quoth.train("finetune", train=wrong_file, out=tmp_path / "spoilt", epochs=30, **usual)
    assert spoilt.best_step == 0 and spoilt.after == spoilt.before
    assert spoilt.before["f1"] == pytest.approx(start.after["f1"])
    kept, first = (load_file(o.folder / "model.safetensors") for o in (spoilt, start))
    torch.testing.assert_close(kept, first, atol=0, rtol=0)
    better = quoth.train("finetune", train=toy_file, out=tmp_path / "better", epochs=60, **usual)
    assert better.best_step > 0 and better.after["f1"] >= better.before["f1"]


def test_finetuning_on_answerable_labels_alone_holds_out_dev_and_invents_abstentions(
    trained, tmp_path
):
    examples = [e for e in toy_examples(80) if e.labels]
    examples[0] = replace(examples[0], labels=(Label("Paris", 0),))
    examples[1] = replace(examples[1], labels=(Label(examples[1].labels[0].text, 0),))
    data, out = write_examples(tmp_path / "mine.json", examples), tmp_path / "out"
    result = run(
        "train", "finetune", "--train", data, "--out", out, "--model", trained["bert-128"].folder
    )
    assert result.returncode == 0, result.stderr
    assert re.search(r"before .*\nafter step", result.stdout)
    for said in (
        "device: ",
        "held out",
        "unanswerable",
        "left out: q0: 'Paris' is not in the context",
    ):
        assert said in result.stderr
    assert [json.loads(line)["id"] for line in (out / "labels.jsonl").open()] == ["q0", "q1"]


def test_accumulation_changes_no_weight(train):
    whole, split = (
        load_file(train(out=f"out{tokens}", tokens_per_pass=tokens).folder / "model.safetensors")
        for tokens in (9999, 1)
    )
    torch.testing.assert_close(whole, split, atol=1e-5, rtol=0)


def test_another_seed_gives_other_weights(train):
    one, two = (load_file(train(out=f"o{n}", seed=n).folder / "model.safetensors") for n in (1, 2))
    assert not torch.allclose(one["start.weight"], two["start.weight"], atol=1e-3)


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
def test_mixed_precision_learns(train, half):
    outcome = train("bert-128", mixed_precision=half, max_steps=30, learning_rate=0.005)
    losses = [entry["loss"] for entry in read_log(outcome.folder, "train")]
    assert losses[-1] < 0.8 * losses[0]


def test_a_budget_in_minutes_ends_the_schedule(train):
    outcome = train(max_steps=None, minutes=0.01, schedule="linear")
    assert outcome.minutes >= 0.01
    assert read_log(outcome.folder, "dev")[-1]["step"] == outcome.steps


def test_nothing_is_overwritten_unasked(train, tmp_path):
    weights = train().folder / "model.safetensors"
    first = weights.read_bytes()
    for options in ({}, {"resume": True}):
        with pytest.raises(quoth.DataError, match="finished model"):
            train(seed=1, **options)
    assert weights.read_bytes() == first
    train("bert-128", overwrite=True)
    assert not (tmp_path / "out/model.onnx").exists() and quoth.load(tmp_path / "out")
    (tmp_path / "theirs/checkpoint").mkdir(parents=True)
    with pytest.raises(quoth.DataError, match="other files"):
        train(out="theirs", overwrite=True)


def test_int8_is_dropped_when_it_costs_too_much(train, monkeypatch):
    monkeypatch.setattr(export, "LEAST_SAME", 1.01)
    outcome = train()
    assert outcome.precision == quoth.load(outcome.folder).precision == "float32"
    assert not (outcome.folder / "model.int8.onnx").exists()


def test_a_gpu_that_torch_cannot_use_is_pointed_out(train, monkeypatch, tmp_path):
    monkeypatch.setattr(devices, "NVIDIA_DEVICES", [tmp_path])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    train(monitor=(notes := Notes()))
    assert "has a GPU" in notes.text


def test_named_sets_and_glove_are_downloaded(
    train, toy_file, toy_settings, tmp_path, empty_cache, monkeypatch
):
    with ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.write(toy_settings("bidaf")["word_vectors"], "glove.840B.300d.txt")
    files = {"/train-v2.0.json": toy_file, "/dev-v2.0.json": toy_file}
    files["/glove.840B.300d.zip"] = tmp_path / "glove.zip"

    class Publisher(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(files.pop(self.path).read_bytes())

    with serving(Publisher) as url:
        monkeypatch.setenv("QUOTH_MIRROR", url)
        outcome = train(train="squad2:train", dev="squad2:dev", word_vectors=None)
    assert not files
    assert "unseen" in (outcome.folder / "words.txt").read_text().split()


def walk_through(folder):
    manual = Path(__file__).parents[2].joinpath("docs/models.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"```\w+\n# (gru\.\w+)\n(.*?)```", manual, re.DOTALL):
        (folder / name).write_text(code)
    return folder / "gru.toml"


def test_the_manuals_walk_through_adds_a_network(toy_settings, toy_file, tmp_path):
    flags = as_flags(
        {"word_vectors": toy_settings("bidaf")["word_vectors"], "max_steps": 100, "threads": 1}
    )
    out = tmp_path / "out"
    outcome = run_json(
        "train",
        walk_through(tmp_path),
        "--train",
        toy_file,
        "--dev",
        toy_file,
        "--out",
        out,
        *flags,
    )
    assert outcome["exported"]["f1"] > 90
    with pytest.raises(quoth.ModelError, match="network of its own"):
        quoth.train("finetune", train=toy_file, out=tmp_path / "more", encoder=out)


def test_a_network_that_cannot_be_exported_fails_before_the_first_step(
    toy_settings, toy_file, tmp_path
):
    recipe, network = walk_through(tmp_path), tmp_path / "gru.py"
    network.write_text(
        network.read_text().replace("return self.point(x)", "return self.point(x).erfinv()")
    )
    vectors = toy_settings("bidaf")["word_vectors"]
    with pytest.raises(quoth.ModelError, match="cannot be exported"):
        quoth.train(recipe, train=toy_file, out=tmp_path / "out", word_vectors=vectors)
    assert not (tmp_path / "out/log.jsonl").exists()
