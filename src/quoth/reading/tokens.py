"""What windows need from a tokenizer, be it of words or of subwords."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from quoth.engine.interface import Inputs

Ids = NDArray[Any]
"""One entry, or one row, for each token. Only the tokenizer that made them knows their meaning."""


@dataclass(frozen=True)
class Tokens:
    """A run of tokens, and where each lies in the user's own string."""

    ids: Ids
    offsets: NDArray[np.int64]  # [tokens, 2]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.ids[part], self.offsets[part])

    def __add__(self, other: Self) -> Self:
        ids = np.concatenate([self.ids, other.ids])
        return type(self)(ids, np.concatenate([self.offsets, other.offsets]))


class Tokenizer(Protocol):
    """Splits text, and lays a question and a piece of context out for its network."""

    verbatim: bool
    """Whether stray spaces reach the network, as they did in transformers' pipeline."""

    def split(self, text: str) -> Tokens:
        """The text's tokens, with no special ones added or recognised."""

    def overhead(self, question_tokens: int) -> int:
        """How much of a window is not left for the context."""

    def pack(self, question: Ids, context: Ids) -> Inputs:
        """The network's inputs."""

    def slots(self, question_tokens: int, context_tokens: int) -> NDArray[np.int64]:
        """Where in the network's output "no answer" lies, and then each context token."""
