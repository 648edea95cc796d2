import pytest
import torch
from torch import nn

from quoth.networks import qanet
from quoth.networks.bidaf import BiLSTM
from quoth.networks.layers import AttentionFlow, Characters, Dropout, attend
from quoth.reading.words import WordTokenizer


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_the_bilstm_equals_a_packed_one():
    ours, packed = BiLSTM(5, 4, 2, 0.0), nn.LSTM(5, 4, 2, batch_first=True, bidirectional=True)
    packed.load_state_dict(
        {
            f"{name[:-1]}{layer}{suffix}": tensor
            for suffix, direction in (("", ours.forwards), ("_reverse", ours.backwards))
            for layer, lstm in enumerate(direction)
            for name, tensor in lstm.state_dict().items()
        }
    )
    x, lengths = torch.randn(3, 7, 5), torch.tensor([7, 4, 1])
    mask = torch.arange(7) < lengths[:, None]
    output, _ = packed(nn.utils.rnn.pack_padded_sequence(x, lengths, batch_first=True))
    wanted, _ = nn.utils.rnn.pad_packed_sequence(output, batch_first=True)
    torch.testing.assert_close(ours(x, mask)[mask], wanted[mask])


def test_attention_flow_follows_the_formulas():
    flow, c, q = AttentionFlow(4, 0.0), torch.randn(6, 4), torch.randn(3, 4)
    w = torch.cat(
        [flow.context_weight.weight[0], flow.question_weight.weight[0], flow.product_weight]
    )
    s = torch.stack([torch.stack([w @ torch.cat([i, j, i * j]) for j in q]) for i in c])
    a, b = s.softmax(1) @ q, s.softmax(1) @ s.softmax(0).T @ c
    got, _ = flow(c[None], q[None], torch.ones(1, 6).bool(), torch.ones(1, 3).bool())
    torch.testing.assert_close(got[0], torch.cat([c, a, c * a, c * b], dim=1))


@pytest.mark.parametrize("filters", [0, 6])
def test_a_words_characters_mean_the_same_beside_any_word_and_in_training(filters):
    tokenizer, layer = WordTokenizer([]), Characters(8, filters, 0.0)

    def first_word(text):
        ids = tokenizer.split(text).ids
        return layer(torch.tensor(tokenizer.pack(ids, ids)["question_characters"][None]))[0, 0]

    in_training = first_word("cat")
    layer.eval()
    torch.testing.assert_close(first_word("cat antidisestablishmentarianism"), in_training)


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropped = Dropout(0.2)(torch.ones(301, 333))
    assert set(dropped.unique().tolist()) == {0, 1.25}
    for lane in range(4):
        assert (dropped.flatten()[lane::4] == 0).float().mean() == pytest.approx(0.2, abs=0.01)


def test_stochastic_depth_counts_sublayers_across_the_stack():
    config = qanet.Config(hidden_width=8, dropout=0.0, stochastic_depth=0.1)
    encoder = qanet.Encoder(config, blocks=7, convolutions=2, kernel=5)
    survivals = [sublayer.survival for sublayer in encoder.sublayers]
    assert survivals == pytest.approx([1 - 0.1 * number / 28 for number in range(1, 29)])
    x, last = torch.randn(1, 3, 8), encoder.sublayers[-1]
    assert 70 < sum(last(x, None) is x for _ in range(1000)) < 130
    assert not any(last.eval()(x, None) is x for _ in range(100))


@pytest.mark.parametrize(("dtype", "dropout"), [(torch.bfloat16, 0.0), (torch.float32, 1e-9)])
def test_attention_spelt_out_equals_torchs(dtype, dropout):
    parts = torch.randn(3, 2, 4, 7, 8, requires_grad=True)
    mask = (torch.arange(7) < torch.tensor([[7], [3]]))[:, None, None, :]
    ours = attend(*parts.to(dtype), mask, dropout).float()
    theirs = torch.nn.functional.scaled_dot_product_attention(*parts, mask)
    gradients = [torch.autograd.grad(own.square().sum(), parts)[0] for own in (ours, theirs)]
    close = 0.1 if dtype == torch.bfloat16 else 1e-5
    assert torch.allclose(ours, theirs, atol=close) and torch.allclose(*gradients, atol=close)
