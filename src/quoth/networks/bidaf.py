"""BiDAF: Seo, Kembhavi, Farhadi and Hajishirzi, "Bidirectional Attention Flow" (2017)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from quoth.networks.layers import (
    AttentionFlow,
    Batch,
    Characters,
    Dropout,
    Embedding,
    SelfAttention,
    masked,
)
from quoth.settings import Share


@dataclass(frozen=True, kw_only=True)
class Config:
    """The defaults are the baseline of Stanford's CS224N course."""

    hidden_width: int = 100
    dropout: Share = 0.2
    character_width: int = 0
    """0 for no characters."""
    character_filters: int = 0
    """0 pools the characters as they are; more puts a convolution first."""
    self_attention: bool = False
    attention_heads: int = 8
    modelling_layers: int = 2

    # The rest are quoth's own, and make the network learn from fewer examples or less arithmetic.
    primed: bool = False
    """Start from weights with which a word attends to its like, and the match is passed on."""
    match_features: bool = False
    """Tell each word whether it occurs on the other side."""
    narrow_attention: bool = False
    """Project the 8H attention output to 2H."""
    verifier: bool = False
    """Score "no answer" from the whole question and context, not from one token alone."""


class BiLSTM(nn.Module):
    """Bidirectional layers over a padded batch, each followed by dropout.

    Packed sequences are several times slower on a CPU. Instead, the backward direction is an
    ordinary LSTM over the real tokens reversed, so that it too meets the padding last.
    """

    def __init__(self, input_width: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        inputs = [input_width, *[2 * width] * (layers - 1)]
        self.forwards = nn.ModuleList(nn.LSTM(size, width) for size in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(size, width) for size in inputs)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        size, length = mask.shape
        steps = torch.arange(length, device=x.device)[:, None]
        mirrored = torch.where(mask.t(), mask.sum(dim=1) - 1 - steps, steps)  # [T, B]
        order = (mirrored * size + torch.arange(size, device=x.device)).flatten()

        def flip(y: Tensor) -> Tensor:
            return y.flatten(0, 1).index_select(0, order).view_as(y)

        x = x.transpose(0, 1).contiguous()  # [T, B, width]
        for onward, backward in zip(self.forwards, self.backwards, strict=True):
            x = self.dropout(torch.cat([onward(x)[0], flip(backward(flip(x))[0])], dim=2))
        return x.transpose(0, 1)  # [B, T, 2H]


class Verifier(nn.Module):
    """Asks whether every question word found its match, and whether any span stood out."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.compare = nn.Sequential(nn.Linear(4 * width, width), nn.ReLU())
        self.judge = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, 2))

    def forward(self, q: Tensor, found: Tensor, m: Tensor, logits: Tensor, batch: Batch) -> Tensor:
        compared = self.compare(torch.cat([q, found, q * found, q - found], dim=2))
        worst = masked(compared, batch["question_mask"][:, :, None]).max(dim=1).values
        weights = masked(logits, batch["context_mask"][:, :, None]).softmax(dim=1)  # [B, C, 2]
        at_span = (weights.transpose(1, 2) @ m).flatten(1)
        no_answer = logits[:, 0] + self.judge(torch.cat([worst, at_span], dim=1))
        return torch.cat([no_answer[:, None], logits[:, 1:]], dim=1)


class Network(nn.Module):
    """Embed, encode, attend, model, point."""

    def __init__(self, config: Config, vector_width: int) -> None:
        super().__init__()
        h, dropout = config.hidden_width, config.dropout
        characters = None
        if config.character_width:
            characters = Characters(config.character_width, config.character_filters, dropout)
        self.embedding = Embedding(
            vector_width, h, dropout=dropout, characters=characters, features=config.match_features
        )
        self.encoder = BiLSTM(h, h, 1, dropout)
        self.attention = AttentionFlow(2 * h, dropout)
        self.self_attention, width = None, 8 * h
        if config.self_attention:
            self.self_attention, width = SelfAttention(2 * h, config.attention_heads), 10 * h
            self.norm, self.dropout = nn.LayerNorm(2 * h), Dropout(dropout)
        self.narrow = None
        if config.narrow_attention:
            self.narrow = nn.Sequential(nn.Linear(width, 2 * h), nn.ReLU(), nn.LayerNorm(2 * h))
            width = 2 * h
        self.modelling = BiLSTM(width, h, config.modelling_layers, dropout)
        self.end_modelling = BiLSTM(2 * h, h, 1, dropout)
        self.from_attention = nn.Linear(width, 2)
        self.start, self.end = nn.Linear(2 * h, 1), nn.Linear(2 * h, 1)
        self.verifier = Verifier(2 * h) if config.verifier else None
        if config.primed:
            self._prime(vector_width, h)

    def forward(self, batch: Batch) -> Tensor:
        c_mask, q_mask = batch["context_mask"], batch["question_mask"]
        c = self.encoder(self.embedding(batch, "context"), c_mask)  # [B, C, 2H]
        q = self.encoder(self.embedding(batch, "question"), q_mask)  # [B, Q, 2H]

        g, found = self.attention(c, q, c_mask, q_mask)  # [B, C, 8H]
        if self.self_attention is not None:
            attended = self.norm(c + self.dropout(self.self_attention(c, c_mask)))
            g = torch.cat([g, attended], dim=2)  # [B, C, 10H]
        if self.narrow is not None:
            g = self.narrow(g)  # [B, C, 2H]

        m = self.modelling(g, c_mask)  # [B, C, 2H]
        m_end = self.end_modelling(m, c_mask)
        logits: Tensor = self.from_attention(g) + torch.cat([self.start(m), self.end(m_end)], dim=2)
        if self.verifier is not None:
            logits = self.verifier(q, found, m_end, logits, batch)
        return logits  # [B, C, 2]

    @torch.no_grad()
    def _prime(self, vector_width: int, h: int) -> None:
        """From the usual small weights, much of a first epoch goes on learning to compare words."""
        self.embedding.prime(vector_width)
        self.attention.product_weight.fill_(0.5)  # a dot product
        if self.narrow is None:
            # Every gate of the first modelling layer reads the sum of c * a: how well c matched.
            for lstm in (self.modelling.forwards[0], self.modelling.backwards[0]):
                lstm.get_parameter("weight_ih_l0")[:, 4 * h : 6 * h] += 0.3 * torch.randn(4 * h, 1)
