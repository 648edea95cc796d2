"""Which windows make each step's batch, and how they become tensors."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from quoth.networks.layers import Batch
from quoth.reading.tokens import Tokenizer
from quoth.training.targets import NO_ANSWER, Item

IGNORED = -100
# Batches are cut from pools of this many, sorted by length: little padding, yet well shuffled.
BATCHES_PER_BUCKET = 50


class Plan:
    """The batch of any step, from the seed alone. So a resumed run needs only its step number."""

    def __init__(
        self, questions: Sequence[list[Item]], *, batch_size: int, empty_windows: int, seed: int
    ) -> None:
        """Of a question's windows with no answer, `empty_windows` are drawn anew each epoch."""
        self._always: list[Item] = []
        self._drawn: list[tuple[list[Item], int]] = []
        for items in questions:
            empty = [item for item in items if item.target == NO_ANSWER]
            self._always += [item for item in items if item.target not in (NO_ANSWER, None)]
            count = max(empty_windows, 1) if len(empty) == len(items) else empty_windows
            if len(empty) > count:
                self._drawn.append((empty, count))
            else:
                self._always += empty
        self._batch_size, self._seed = batch_size, seed
        self._epoch: tuple[int, list[list[Item]]] = (-1, [])
        self.windows = len(self._always) + sum(count for _, count in self._drawn)
        self.steps_per_epoch = math.ceil(self.windows / batch_size)

    def batch(self, step: int) -> list[Item]:
        """The windows of that step, counted from 0, shortest first."""
        epoch, index = divmod(step, self.steps_per_epoch)
        if self._epoch[0] != epoch:
            self._epoch = (epoch, self._shuffled(epoch))
        return self._epoch[1][index]

    def _shuffled(self, epoch: int) -> list[list[Item]]:
        chance = np.random.default_rng([self._seed, epoch])
        items = self._always + [
            empty[index]
            for empty, count in self._drawn
            for index in chance.choice(len(empty), count, replace=False)
        ]
        items = [items[index] for index in chance.permutation(len(items))]
        size, batches = self._batch_size, []
        # A small set gets small pools, or every epoch would have the very same batches.
        pool = size * min(BATCHES_PER_BUCKET, max(1, self.steps_per_epoch // 8))
        for at in range(0, len(items), pool):
            bucket = sorted(items[at : at + pool], key=len)
            batches += [bucket[start : start + size] for start in range(0, len(bucket), size)]
        return [batches[index] for index in chance.permutation(len(batches))]


def passes(items: Sequence[Item], tokens: int) -> Iterator[Sequence[Item]]:
    """Split windows, shortest first, into groups of at most `tokens` once padded."""
    start = 0
    for index, item in enumerate(items):
        if index > start and (index - start + 1) * len(item) > tokens:
            yield items[start:index]
            start = index
    if start < len(items):
        yield items[start:]


def collate(
    items: Sequence[Item], tokenizer: Tokenizer, device: torch.device, multiple: int = 1
) -> Batch:
    """The network's inputs, padded to a `multiple`, with a mask for each, and what the loss needs.

    `slots` [B, T] is true where an answer, or "no answer", may lie; `targets` is [B, 2].
    """
    packed = [tokenizer.pack(item.window.question, item.window.tokens.ids) for item in items]
    arrays = {}
    for name, first in packed[0].items():
        lengths = np.array([len(inputs[name]) for inputs in packed])
        mask = np.arange(-(-lengths.max() // multiple) * multiple) < lengths[:, None]
        arrays[name] = np.zeros((*mask.shape, *first.shape[1:]), first.dtype)
        arrays[name][mask] = np.concatenate([inputs[name] for inputs in packed])
        arrays[f"{name.partition('_')[0]}_mask"] = mask
    arrays["slots"] = np.zeros_like(
        arrays["input_mask" if "input_mask" in arrays else "context_mask"]
    )
    arrays["targets"] = np.full((len(items), 2), IGNORED)
    for row, item in enumerate(items):
        slots = tokenizer.slots(len(item.window.question), len(item.window.tokens))
        arrays["slots"][row, slots] = True
        if item.target is not None:
            arrays["targets"][row] = slots[list(item.target)]
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def summed_loss(logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    """Start NLL + end NLL, over the slots that the decoder reads, always in float32."""
    scores = logits.float().masked_fill(~batch["slots"][:, :, None], torch.finfo(torch.float32).min)
    return torch.nn.functional.cross_entropy(
        scores, batch["targets"], ignore_index=IGNORED, reduction="sum"
    )
