"""The optimisers, and the moving average of the weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import nn

from quoth.training.recipe import Recipe


def make_optimizer(recipe: Recipe, parameters: Sequence[nn.Parameter]) -> torch.optim.Optimizer:
    """AdamW leaves biases and norms undecayed. The other two take the decay as an L2 penalty."""
    rate, decay, epsilon = recipe.learning_rate, recipe.weight_decay, recipe.epsilon
    if recipe.optimizer == "adadelta":
        return torch.optim.Adadelta(parameters, rate, eps=epsilon, weight_decay=decay, foreach=True)
    if recipe.optimizer == "adam":
        return torch.optim.Adam(parameters, rate, recipe.betas, epsilon, decay, fused=True)
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, rate, recipe.betas, epsilon, fused=True)


class MovingAverage:
    """An exponential moving average of the weights. With a decay of 0 there is none."""

    def __init__(self, parameters: Sequence[nn.Parameter], decay: float) -> None:
        self._parameters = list(parameters) if decay else []
        self._decay = decay
        self.averages = [parameter.detach().clone() for parameter in self._parameters]

    @torch.no_grad()
    def update(self, step: int) -> None:
        """The decay ramps up, or a short run would keep mostly its initial weights."""
        decay = min(self._decay, (1 + step) / (10 + step))
        for average, parameter in zip(self.averages, self._parameters, strict=True):
            average.lerp_(parameter, 1 - decay)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Inside the block, the network has the averaged weights."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        for average, parameter in zip(self.averages, self._parameters, strict=True):
            held = parameter.clone()
            parameter.copy_(average)
            average.copy_(held)
