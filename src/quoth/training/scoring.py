"""Scores a network in training on dev questions, with the decoder that `ask` uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from quoth.data.example import Example
from quoth.engine.interface import Floats
from quoth.evaluation.reliability import raw_scores
from quoth.reading.decoding import Scores, gather
from quoth.reading.spans import Reading
from quoth.reading.windows import Windowing
from quoth.training.batches import collate, passes, summed_loss
from quoth.training.devices import Hardware
from quoth.training.learner import Learner
from quoth.training.targets import Item, label_windows


@dataclass(frozen=True)
class Judgement:
    """The official scores, with the mean `loss` of a window, and the readings behind them."""

    scores: dict[str, float]
    readings: list[Reading]


class Judge:
    """Some dev questions, cut into windows once."""

    def __init__(
        self,
        examples: Sequence[Example],
        learner: Learner,
        windowing: Windowing,
        hardware: Hardware,
    ) -> None:
        self.examples = examples
        self.items = [
            i for items in label_windows(examples, learner.tokenizer, windowing) for i in items
        ]
        self._learner, self._windowing, self._hardware = learner, windowing, hardware

    def judge(self) -> Judgement:
        """Score the network as it is now."""
        logits, loss = self.logits(self.items)
        scored = (
            (item.window, Scores(item.window, own, self._windowing))
            for item, own in zip(self.items, logits, strict=True)
        )
        readings = list(gather(scored))
        return Judgement({"loss": loss} | raw_scores(self.examples, readings), readings)

    @torch.no_grad()
    def logits(self, items: Sequence[Item]) -> tuple[list[Floats], float]:
        """Each window's logits at its slots, and the mean loss. float32, like the saved model."""
        learner, found, loss = self._learner, {}, 0.0
        learner.network.eval()
        for group in passes(sorted(items, key=len), self._hardware.tokens_per_pass):
            batch = collate(group, learner.tokenizer, self._hardware.device)
            logits = learner.network(learner.feed(batch))
            loss += summed_loss(logits, batch).item()
            for item, row in zip(group, logits.cpu().numpy(), strict=True):
                window = item.window
                found[id(item)] = row[
                    learner.tokenizer.slots(len(window.question), len(window.tokens))
                ]
        placed = sum(item.target is not None for item in items)
        return [found[id(item)] for item in items], loss / max(placed, 1)
