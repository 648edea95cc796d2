"""QANet: Yu, Dohan, Luong, Zhao, Chen, Norouzi and Le, "Combining Local Convolution with Global
Self-Attention for Reading Comprehension" (2018).

A width-1 convolution is a linear layer at every token, and is written as one here.
"""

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
)
from quoth.settings import Share


@dataclass(frozen=True, kw_only=True)
class Config:
    """The defaults are the paper's, but for stochastic depth and the character convolution."""

    hidden_width: int = 128
    attention_heads: int = 8
    model_blocks: int = 7
    dropout: Share = 0.1
    character_width: int = 200
    character_filters: int = 0
    """0 pools the characters as they are; more puts a convolution first."""
    character_dropout: Share = 0.05
    stochastic_depth: Share = 0.0
    """The chance that a stack's last sublayer is skipped; earlier ones are skipped less."""

    # The rest are quoth's own, and make the network learn from fewer examples.
    primed: bool = False
    """Start from weights with which a word attends to its like, and the match is passed on."""
    match_features: bool = False
    """Tell each word whether it occurs on the other side."""


def positions(x: Tensor) -> Tensor:
    """Sinusoidal positions, [T, H]."""
    length, width = x.shape[1], x.shape[2]
    channels = torch.arange(width, device=x.device)
    rates = 10_000 ** (-(channels - channels % 2) / width)
    angles = torch.arange(length, device=x.device)[:, None] * rates
    return torch.sin(angles + channels % 2 * (torch.pi / 2)).to(x.dtype)  # odd ones are cosines


class SeparableConvolution(nn.Module):
    """Along the tokens within each channel, then across the channels."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        # As a 2-D convolution it takes [B, T, H] in place, where Conv1d would need two copies.
        self.depthwise = nn.Conv2d(
            width, width, (1, kernel), padding=(0, kernel // 2), groups=width, bias=False
        )
        self.pointwise = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x * mask[:, :, None]  # after the norm, or padding would leak into the last real tokens
        x = self.depthwise(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, 0]
        return torch.relu(self.pointwise(x))


class FeedForward(nn.Module):
    """Two layers at every token."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.layers(x)  # type: ignore[no-any-return]


class Residual(nn.Module):
    """x + f(LayerNorm(x)). In training, f is run only with the chance `survival`."""

    def __init__(self, f: nn.Module, config: Config, survival: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.hidden_width)
        self.f = f
        self.dropout = Dropout(config.dropout)
        self.survival = survival

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        if self.training and torch.rand(()) >= self.survival:
            return x
        change = self.dropout(self.f(self.norm(x), mask))
        return torch.add(x, change, alpha=1 / self.survival if self.training else 1)


class Encoder(nn.Module):
    """A stack of blocks: positions, convolutions, self-attention and a feed-forward layer."""

    def __init__(self, config: Config, *, blocks: int, convolutions: int, kernel: int) -> None:
        super().__init__()
        h, self.per_block = config.hidden_width, convolutions + 2
        sublayers: list[nn.Module] = []
        for _ in range(blocks):
            sublayers += [SeparableConvolution(h, kernel) for _ in range(convolutions)]
            sublayers += [SelfAttention(h, config.attention_heads), FeedForward(h)]
        self.sublayers = nn.ModuleList(
            Residual(f, config, survival=1 - config.stochastic_depth * number / len(sublayers))
            for number, f in enumerate(sublayers, start=1)
        )

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        places = positions(x)
        for index, sublayer in enumerate(self.sublayers):
            x = sublayer(x + places if index % self.per_block == 0 else x, mask)
        return x


class Network(nn.Module):
    """Embed, encode, attend, encode three times more, point."""

    def __init__(self, config: Config, vector_width: int) -> None:
        super().__init__()
        h = config.hidden_width
        characters = None
        if config.character_width:
            characters = Characters(
                config.character_width, config.character_filters, config.character_dropout
            )
        self.embedding = Embedding(
            vector_width,
            h,
            dropout=config.dropout,
            characters=characters,
            features=config.match_features,
        )
        self.embedding_encoder = Encoder(config, blocks=1, convolutions=4, kernel=7)
        self.attention = AttentionFlow(h, config.dropout)
        self.projection = nn.Linear(4 * h, h)
        self.model_encoder = Encoder(config, blocks=config.model_blocks, convolutions=2, kernel=5)
        self.start, self.end = nn.Linear(2 * h, 1), nn.Linear(2 * h, 1)
        # Residuals pile up in a stack. Without these two norms, the first scores are huge.
        self.encoded_norm, self.output_norm = nn.LayerNorm(h), nn.LayerNorm(h)
        if config.primed:
            self._prime(vector_width, h)

    def forward(self, batch: Batch) -> Tensor:
        c_mask, q_mask = batch["context_mask"], batch["question_mask"]
        c = self.embedding_encoder(self.embedding(batch, "context"), c_mask)  # [B, C, H]
        q = self.embedding_encoder(self.embedding(batch, "question"), q_mask)  # [B, Q, H]

        g, _ = self.attention(self.encoded_norm(c), self.encoded_norm(q), c_mask, q_mask)
        m0 = self.model_encoder(self.projection(g), c_mask)  # [B, C, H]
        m1 = self.model_encoder(m0, c_mask)
        m2 = self.model_encoder(m1, c_mask)

        m0, m1, m2 = (self.output_norm(m) for m in (m0, m1, m2))
        start = self.start(torch.cat([m0, m1], dim=2))
        end = self.end(torch.cat([m0, m2], dim=2))
        return torch.cat([start, end], dim=2)  # [B, C, 2]

    @torch.no_grad()
    def _prime(self, vector_width: int, h: int) -> None:
        """As in BiDAF: the usual small weights are slow to learn to compare words."""
        self.embedding.prime(vector_width)
        self.attention.product_weight.fill_(1.7 / h**0.5)  # a scaled dot product
        # Every channel of the model encoder reads the sum of c * a: how well c matched.
        self.projection.weight[:, 2 * h : 3 * h] += 0.03 * torch.randn(h, 1)
