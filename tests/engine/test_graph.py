import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import quoth
from quoth.engine.guess import fit_guess
from quoth.engine.quantization import round_weights
from quoth.reading.places import local_folder, locate
from tests.reading.test_reader import FERRY
from tests.support.models import PIECES, save_tokenizer, tiny_network

VARIANTS = [
    ("bert", {}),
    ("bert", {"hidden_act": "relu"}),
    ("bert", {"hidden_act": "gelu_new"}),
    ("roberta", {"layer_norm_eps": 1e-5}),
    ("xlm-roberta", {}),
    ("camembert", {}),
    ("distilbert", {}),
    ("distilbert", {"sinusoidal_pos_embds": True}),
    ("electra", {"embedding_size": 16}),
    ("electra", {"embedding_size": 32}),
]


def random_window(length):
    ids = np.random.default_rng(length).integers(2, len(PIECES), length)
    return {"input_ids": ids, "token_type_ids": (np.arange(length) > length // 3).astype(np.int64)}


def reference_logits(network, window):
    batch = {name: torch.tensor(ids[None]) for name, ids in window.items()}
    if getattr(network.config, "type_vocab_size", 0) < 2:
        del batch["token_type_ids"]
    with torch.no_grad():
        output = network(**batch)
    return torch.stack([output.start_logits[0], output.end_logits[0]], dim=1).numpy()


def our_logits(folder, window, precision="float32"):
    reader = quoth.load(folder, precision=precision)
    assert reader.precision == precision
    return reader.model.engine.run(window, alone=True)


@pytest.mark.parametrize(("model_type", "changes"), VARIANTS)
def test_logits_match_transformers(tmp_path, model_type, changes):
    network = tiny_network(model_type, **changes)
    network.save_pretrained(save_tokenizer(tmp_path))
    for length in (5, 131):
        window = random_window(length)
        wanted = reference_logits(network, window)
        np.testing.assert_allclose(our_logits(tmp_path, window), wanted, atol=2e-5)
        assert np.abs(our_logits(tmp_path, window, "int8") - wanted).max() < 0.1 * wanted.std()


@pytest.mark.parametrize("model", ["fast", "distilbert/distilbert-base-cased-distilled-squad"])
def test_real_checkpoints_match_transformers(model):
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    folder = local_folder(locate(model))
    pair = ("When did it open?", "The bridge, built of stone, opened in 1964. " * 20)
    theirs = AutoTokenizer.from_pretrained(folder)(*pair, return_token_type_ids=True)
    ours = quoth.load(model, precision="float32").model
    window = ours.tokenizer.pack(*(ours.tokenizer.split(text).ids for text in pair))
    assert {name: ids.tolist() for name, ids in window.items()}.items() <= theirs.items()
    wanted = reference_logits(AutoModelForQuestionAnswering.from_pretrained(folder), window)
    np.testing.assert_allclose(ours.engine.run(window, alone=True), wanted, atol=1e-3)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_shards(tmp_path, dtype):
    network = tiny_network("bert").to(dtype)
    network.save_pretrained(save_tokenizer(tmp_path), max_shard_size="20KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    window = random_window(40)
    wanted = reference_logits(network.float(), window)
    np.testing.assert_allclose(our_logits(tmp_path, window), wanted, atol=2e-5)


def test_tensorflow_names_for_norms(tmp_path):
    network = tiny_network("bert")
    network.save_pretrained(save_tokenizer(tmp_path))
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor.clone()
        for name, tensor in load_file(tmp_path / "model.safetensors").items()
    }
    save_file(renamed, tmp_path / "model.safetensors")
    window = random_window(40)
    wanted = reference_logits(network, window)
    np.testing.assert_allclose(our_logits(tmp_path, window), wanted, atol=2e-5)


@pytest.mark.parametrize(
    ("model_type", "changes"), [("albert", {}), ("bert", {"hidden_act": "silu"})]
)
def test_other_architectures_run_through_transformers(tmp_path, model_type, changes):
    network = tiny_network(model_type, **changes)
    network.save_pretrained(save_tokenizer(tmp_path))
    window = random_window(40)
    wanted = reference_logits(network, window)
    np.testing.assert_allclose(our_logits(tmp_path, window), wanted, atol=2e-5)
    assert quoth.load(tmp_path).ask("Who?", "Ada", always_answer=True).text == "Ada"


def test_tokens_that_skip_the_last_block_change_no_likely_answer(fast):
    exact = quoth.load(precision="float32", raw=True)
    rounded = quoth.Reader(fast.model)
    for question in ("How long is the crossing?", "Who travels free?", "Who designed the ferry?"):
        wanted, got = exact.ask(question, FERRY), rounded.ask(question, FERRY)
        assert (got.start, got.end) == (wanted.start, wanted.end)
        assert got.confidence == pytest.approx(wanted.confidence, abs=0.05)


@pytest.mark.parametrize(("noise", "is_used"), [(0.1, True), (1.0, False)])
def test_a_guess_is_used_only_if_it_holds_on_unseen_windows(noise, is_used):
    chance = np.random.default_rng(0)
    inputs, weight = chance.normal(size=(8, 2000, 9)), chance.normal(size=(9, 2))
    logits = inputs @ weight + 5 + noise * chance.normal(size=(8, 2000, 2))
    assert (fit_guess(list(inputs), list(logits)) is not None) == is_used


def test_rounded_weights_cannot_saturate_sixteen_bits():
    weight = np.random.default_rng(0).uniform(-1, 1, (301, 200)).astype(np.float32)
    weight[:, 0] = 0
    rounded, step = round_weights(weight)
    pairs = rounded[:-1:2].astype(int) + rounded[1::2]
    assert 255 * np.abs(pairs).max() <= np.iinfo(np.int16).max
    assert (np.abs(rounded * step - weight) <= step * 0.501).all()
