"""How much of a run's budget is spent, and what the learning rate is there."""

import math
from dataclasses import dataclass
from typing import Self

from quoth.training.recipe import Recipe


@dataclass(frozen=True)
class Budget:
    """A run ends at whichever limit it meets first."""

    steps: float
    seconds: float

    @classmethod
    def of(cls, recipe: Recipe, steps_per_epoch: int) -> Self:
        """`max_steps` and `minutes` each take the place of `epochs`."""
        if recipe.max_steps is None and recipe.minutes is None:
            return cls(math.ceil(recipe.epochs * steps_per_epoch), math.inf)
        return cls(recipe.max_steps or math.inf, 60 * (recipe.minutes or math.inf))

    def progress(self, steps: float, seconds: float) -> float:
        """From 0 to 1."""
        return min(1.0, max(steps / self.steps, seconds / self.seconds))


def rate_factor(recipe: Recipe, step: int, progress: float) -> float:
    """What the learning rate is multiplied by in a step, counted from 0.

    Schedules follow progress rather than steps, so a short run goes through the whole of one.
    """
    periods = progress * recipe.epochs / recipe.period_epochs
    match recipe.schedule:
        case "constant":
            return 1.0
        case "step":
            return recipe.step_factor ** math.floor(periods)
        case "cyclic":  # a triangle from 0.5 up to 1.5 and back
            return 1.5 - 2 * abs(periods % 1 - 0.5)
        case "logarithmic":  # over warmup_steps, or warmup_share of the run if that ends sooner
            by_share = progress / recipe.warmup_share if recipe.warmup_share else 1
            warmed = max(step + 1, by_share * recipe.warmup_steps)
            return min(1.0, math.log1p(warmed) / math.log1p(recipe.warmup_steps))
        case "linear":
            if progress < recipe.warmup_share:
                return progress / recipe.warmup_share
            return (1 - progress) / (1 - recipe.warmup_share)
