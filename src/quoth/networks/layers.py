"""The layers that BiDAF and QANet share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from quoth.engine.words import CHARACTER_IDS, CHARACTERS_PER_WORD, FEATURES

Batch = dict[str, Tensor]
"""For each side, "context" and "question": `_vectors` [B, T, width], `_characters` [B, T, 16],
`_features` [B, T, 8] and `_mask` [B, T], which is true for real tokens."""


def masked(scores: Tensor, mask: Tensor) -> Tensor:
    """Scores that a softmax ignores outside the mask. A fixed -1e30 would overflow float16."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min)


def drop(x: Tensor, share: float) -> Tensor:
    """Dropout whose mask is drawn two to three times as fast on a CPU."""
    if not share or x.device.type != "cpu":
        return functional.dropout(x, share)
    # One 64-bit draw gives four 16-bit numbers.
    draws = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    numbers = draws.view(torch.int16)[: x.numel()].view(x.shape)
    keep = numbers >= round(share * 2**16) - 2**15
    return torch.mul(x, keep.to(x.dtype).mul_(1 / (1 - share)))


def attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, dropout: float = 0.0
) -> Tensor:
    """Scaled dot-product attention over [B, heads, T, width], where `mask` is true.

    On a CPU, torch's own is slow to train with dropout or in bfloat16, so there it is spelt out.
    """
    if query.device.type != "cpu" or not (
        dropout or (query.requires_grad and query.dtype == torch.bfloat16)
    ):
        return functional.scaled_dot_product_attention(query, key, value, mask, dropout)
    scores = (query * query.shape[3] ** -0.5) @ key.transpose(2, 3)
    if mask is not None:
        scores += masked(scores.new_zeros(mask.shape), mask)
    return drop(scores.softmax(dim=3), dropout) @ value


class Dropout(nn.Dropout):
    """`drop`, as a layer."""

    def forward(self, input: Tensor) -> Tensor:
        return drop(input, self.p) if self.training else input


class Characters(nn.Module):
    """A word's vector from its characters: an optional convolution, then a maximum."""

    def __init__(self, width: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Embedding(CHARACTER_IDS, width, padding_idx=0)
        nn.init.normal_(self.table.weight[1:], std=0.2)  # about the size of a GloVe number
        self.dropout = Dropout(dropout)
        self.convolution = nn.Conv1d(width, filters, 5, padding=2) if filters else None
        self.width = filters or width

    def forward(self, characters: Tensor) -> Tensor:
        # Always 16 wide: what a convolution sees must not depend on the batch's longest word.
        words = characters.reshape(-1, CHARACTERS_PER_WORD)
        if self.convolution is not None:
            x = self.dropout(self.table(words)).transpose(1, 2)  # [B T, width, 16]
            pooled = self.convolution(x).relu().max(dim=2).values
        elif self.training and words.device.type == "cpu":
            # The same maximum, without holding all 16 vectors of every word.
            pooled = self.dropout(functional.embedding_bag(words, self.table.weight, mode="max"))
        else:
            pooled = self.dropout(self.table(words).max(dim=1).values)
        return torch.reshape(pooled, (characters.shape[0], characters.shape[1], self.width))


class Highway(nn.Module):
    """A gate chooses between a layer's output and its input (Srivastava et al., 2015)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(width, width)
        self.transform = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(x, self.gate(x).sigmoid(), self.transform(x).relu() - x)


class Embedding(nn.Module):
    """Frozen word vectors, joined to characters, projected, and put through two highway layers."""

    def __init__(
        self,
        vector_width: int,
        width: int,
        *,
        dropout: float,
        characters: Characters | None,
        features: bool = False,
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.characters = characters
        joined = vector_width + (characters.width if characters else 0)
        self.projection = nn.Linear(joined, width, bias=False)
        self.features = nn.Linear(FEATURES, width, bias=False) if features else None
        self.highway = nn.Sequential(Highway(width), Highway(width))

    def forward(self, batch: Batch, side: str) -> Tensor:
        x = self.dropout(batch[f"{side}_vectors"])
        if self.characters is not None:
            x = torch.cat([x, self.characters(batch[f"{side}_characters"])], dim=2)
        x = self.projection(x)
        if self.features is not None:
            x = x + self.features(batch[f"{side}_features"])
        return self.highway(x)  # type: ignore[no-any-return]

    @torch.no_grad()
    def prime(self, vector_width: int) -> None:
        """Let the word vectors through loudly, so that encodings differ by word from the start."""
        self.projection.weight[:, :vector_width] *= 12
        for highway in self.highway:
            highway.get_parameter("gate.bias").fill_(-2)  # mostly carry


class AttentionFlow(nn.Module):
    """BiDAF's two attentions, from context to question and back."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.context_weight = nn.Linear(width, 1)
        self.question_weight = nn.Linear(width, 1, bias=False)
        self.product_weight = nn.Parameter(torch.empty(width).uniform_(-1, 1) * (3 / width) ** 0.5)

    def similarity(self, c: Tensor, q: Tensor) -> Tensor:
        """S = w [c; q; c * q] for every pair, [B, C, Q], as three terms that need no tiling."""
        c, q = self.dropout(c), self.dropout(q)
        product = c @ (q * self.product_weight).transpose(1, 2)
        total: Tensor = product + self.context_weight(c) + self.question_weight(q).transpose(1, 2)
        return total

    def forward(
        self, c: Tensor, q: Tensor, c_mask: Tensor, q_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """[c; a; c * a; c * b] of four times the width, and what each question word attended to."""
        s = self.similarity(c, q)
        rows = masked(s, q_mask[:, None, :]).softmax(dim=2)
        columns = masked(s, c_mask[:, :, None]).softmax(dim=1)
        found = columns.transpose(1, 2) @ c  # [B, Q, width]; this order avoids a [C, C] matrix
        a, b = rows @ q, rows @ found
        return torch.cat([c, a, c * a, c * b], dim=2), found


class SelfAttention(nn.Module):
    """Multi-head attention (Vaswani et al., 2017)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"a width of {width} cannot be shared among {heads} attention heads")
        self.heads = heads
        self.inward = nn.Linear(width, 3 * width)
        self.outward = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        size, length, width = x.shape
        parts = self.inward(x).view(size, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        query, key, value = parts.unbind()  # each [B, heads, T, width / heads]
        mixed = attend(query, key, value, mask[:, None, None, :])
        return self.outward(mixed.transpose(1, 2).reshape(size, length, width))  # type: ignore[no-any-return]
