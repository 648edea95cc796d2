"""Every packaged network, at toy size."""

import math

import numpy as np
import pytest
import torch

import quoth
from quoth.networks import bidaf, qanet
from quoth.training.batches import collate, summed_loss
from quoth.training.recipe import load_recipe
from quoth.training.run import make_learner
from quoth.training.targets import label_windows
from quoth.training.word_learner import SIDES
from tests.support.models import save_tiny_model
from tests.support.toy import toy_examples

VARIANTS = [
    ("bidaf", {}),
    ("bidaf-char64", {"character_filters": 10}),
    ("bidaf-attention-char200", {"primed": True}),
    ("bidaf-cpu", {}),
    ("qanet-char64", {"primed": True}),
    ("qanet-stochastic-depth", {}),
    ("qanet-char-cnn", {}),
    ("bert-128", {}),
    ("bert-128-multiplicative", {}),
]
every_network = pytest.mark.parametrize(("name", "changes"), VARIANTS, ids=[v[0] for v in VARIANTS])
EXAMPLES = toy_examples(16)


def prepared(name, settings):
    learner = make_learner(load_recipe(name, settings), EXAMPLES)
    windows = label_windows(EXAMPLES, learner.tokenizer, learner.manifest.windowing)
    learner.network.eval()
    return learner, [item for items in windows for item in items]


def forward(learner, items):
    batch = collate(items, learner.tokenizer, torch.device("cpu"))
    return learner.network(learner.feed(batch)), batch


@every_network
def test_padding_and_batch_mates_change_no_logit(toy_settings, name, changes):
    learner, items = prepared(name, toy_settings(name, **changes))
    with torch.no_grad():
        for parameter in learner.network.parameters():  # a bias of 0 could hide a leak
            parameter += 0.05 * torch.randn_like(parameter)
        together, batch = forward(learner, items)
        assert len({len(item.window.tokens) for item in items}) > 2
        for row, item in enumerate(items):
            alone, own = forward(learner, [item])
            torch.testing.assert_close(
                together[row][batch["slots"][row]], alone[own["slots"]], atol=2e-5, rtol=1e-4
            )


@every_network
def test_it_memorises_and_its_folder_answers_the_same(
    toy_settings, toy_file, tmp_path, name, changes
):
    quick = {"optimizer": "adamw", "schedule": "linear", "learning_rate": 0.01, "epsilon": 1e-8}
    quick |= {
        "max_steps": 300 if name.startswith("bert") else 150,
        "batch_size": 16,
        "evaluations": 1,
    }
    settings = toy_settings(name, **quick, **changes)
    outcome = quoth.train(name, train=toy_file, dev=toy_file, out=tmp_path, **settings)
    assert outcome.after["exact"] == outcome.exported["exact"] == 100
    for precision in ("int8", "float32"):
        answers = quoth.load(tmp_path, precision=precision).ask_many(
            (example.question, example.context) for example in EXAMPLES
        )
        assert [(a.text, a.start) for a in answers] == [
            (e.labels[0].text, e.labels[0].start) if e.labels else ("", 0) for e in EXAMPLES
        ]


@pytest.mark.parametrize("name", ["bidaf-attention-char200", "qanet-char200"])
def test_at_full_size_the_first_loss_is_that_of_a_guess(toy_settings, name):
    learner, items = prepared(name, {"word_vectors": toy_settings(name)["word_vectors"]})
    guess = np.mean([2 * math.log(len(item.window.tokens) + 1) for item in items])
    assert summed_loss(*forward(learner, items)).item() / len(items) == pytest.approx(
        guess, abs=0.8
    )


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("name", ["bidaf-cpu", "qanet-char64", "bert-128-multiplicative"])
def test_masks_stay_finite_in_half_precision(toy_settings, name, half):
    learner, items = prepared(name, toy_settings(name))
    exact = summed_loss(*forward(learner, items))
    with torch.autocast("cpu", half):
        logits, batch = forward(learner, items)
    loss = summed_loss(logits, batch)
    loss.backward()
    assert loss.dtype == torch.float32
    assert loss.item() == pytest.approx(exact.item(), rel=0.02)
    assert all(p.grad.isfinite().all() for p in learner.network.parameters() if p.grad is not None)


def bidaf_encoder(primed):
    network = bidaf.Network(bidaf.Config(primed=primed), 300).eval()
    return network, network.encoder


def qanet_encoder(primed):
    network = qanet.Network(qanet.Config(primed=primed, character_width=0), 300).eval()
    return network, lambda x, mask: network.encoded_norm(network.embedding_encoder(x, mask))


@pytest.mark.parametrize(("build", "by_chance"), [(bidaf_encoder, 0.11), (qanet_encoder, 0.15)])
def test_a_primed_network_attends_to_the_same_word_before_any_training(build, by_chance):
    def attention_to_the_same_word(primed):
        torch.manual_seed(0)
        network, encode = build(primed)
        words, order = 0.35 * torch.randn(1, 10, 300), torch.randperm(10)
        batch, mask = {"context_vectors": words[:, order], "question_vectors": words}, order >= 0
        c, q = (encode(network.embedding(batch, side), mask[None]) for side in SIDES)
        return network.attention.similarity(c, q).softmax(dim=2)[0, range(10), order].mean()

    assert attention_to_the_same_word(False) < by_chance
    assert attention_to_the_same_word(True) > 0.5


def test_the_multiplicative_head_is_masked_after_it_multiplies(toy_settings):
    name = "bert-128-multiplicative"
    learner, items = prepared(name, toy_settings(name))
    head = learner.network.pretrained.qa_outputs
    torch.nn.init.zeros_(head.weight)
    head.bias.data = torch.tensor([-2.0, -3.0])
    logits, batch = forward(learner, items)
    assert (logits == torch.tensor([-2.0, 6.0])).all()
    uniform = sum(2 * math.log(len(item.window.tokens) + 1) for item in items)
    assert summed_loss(logits, batch).item() == pytest.approx(uniform)


@pytest.mark.parametrize(("changes", "repeats"), [({}, False), ({"dropout": 0}, True)])
def test_a_transformer_keeps_its_dropout_unless_told_otherwise(tmp_path, changes, repeats):
    encoder = save_tiny_model(tmp_path, "bert", hidden_dropout_prob=0.1)
    learner, items = prepared("bert-128", {"encoder": str(encoder), **changes})
    learner.network.train()
    assert torch.equal(forward(learner, items)[0], forward(learner, items)[0]) == repeats


def test_bert_is_told_which_tokens_are_the_context(toy_settings):
    learner, items = prepared("bert-128", toy_settings("bert-128"))
    logits, batch = forward(learner, items)
    assert batch["token_type_ids"][batch["slots"]].sum() == sum(len(i.window.tokens) for i in items)
    blind = learner.network(batch | {"token_type_ids": torch.zeros_like(batch["token_type_ids"])})
    assert not torch.allclose(logits, blind, atol=1e-3)
