"""One optimiser step, and the state that it changes."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from quoth.errors import InputError
from quoth.training import checkpoints
from quoth.training.batches import collate, passes, summed_loss
from quoth.training.devices import Hardware
from quoth.training.learner import Learner
from quoth.training.optimizers import MovingAverage, make_optimizer
from quoth.training.recipe import Recipe
from quoth.training.targets import Item


class Stepper:
    """The gradient is that of the whole batch, however it is split among passes and processes."""

    def __init__(self, learner: Learner, recipe: Recipe, hardware: Hardware) -> None:
        self._learner, self._recipe, self._hardware = learner, recipe, hardware
        self._parameters = [p for p in learner.network.parameters() if p.requires_grad]
        self._optimizer = make_optimizer(recipe, self._parameters)
        self._scaler = torch.GradScaler(
            hardware.device.type, enabled=hardware.half == torch.float16
        )
        # A CPU's kernels are compiled for each shape, which can cost a third of a step. Padding
        # makes the shapes few, if the encoder has the positions for it.
        self._multiple = math.gcd(8, learner.longest_window or 8)
        self._network: Any = learner.network
        if hardware.processes > 1:
            # Stochastic depth leaves some layers out of each pass.
            self._network = DistributedDataParallel(learner.network, find_unused_parameters=True)
        self.average = MovingAverage(self._parameters, recipe.ema)

    def step(self, items: Sequence[Item], number: int, rate: float) -> float:
        """Learn from a batch, and return the mean loss of its windows."""
        hardware = self._hardware
        # Seeding each step means that a checkpoint needs no generator's state.
        entropy = np.random.SeedSequence([self._recipe.seed, number, hardware.rank])
        torch.manual_seed(int(entropy.generate_state(1)[0]))
        self._network.train()
        share = items[hardware.rank :: hardware.processes]
        # A process with no share must still take part in the exchange of gradients.
        groups = list(passes(share or items[:1], hardware.tokens_per_pass))
        weight = bool(share) * hardware.processes / len(items)  # DDP averages over processes
        loss = torch.zeros((), device=hardware.device)
        for group in groups:
            waits = hardware.processes > 1 and group is not groups[-1]
            with self._network.no_sync() if waits else nullcontext():
                batch = collate(group, self._learner.tokenizer, hardware.device, self._multiple)
                with hardware.autocast():
                    logits = self._network(self._learner.feed(batch))
                part = summed_loss(logits, batch) * weight
                self._scaler.scale(part).backward()
            loss += part.detach()
        (mean,) = hardware.sum(loss.item() / hardware.processes)
        if not math.isfinite(mean):
            raise InputError(
                f"the loss stopped being finite at step {number + 1}; "
                "lower learning_rate, or set mixed_precision=off"
            )
        self._update(rate)
        self.average.update(number)
        return mean

    def save(self, path: Path, facts: Mapping[str, Any]) -> None:
        """Write all that the next step depends on."""
        tensors = self._tensors() | checkpoints.optimizer_tensors(self._optimizer)
        checkpoints.save_tensors(path, tensors, {**facts, "scaler": self._scaler.state_dict()})

    def restore(self, path: Path) -> dict[str, Any]:
        """Take up a checkpoint, and return the facts that were saved with it."""
        facts = checkpoints.read_facts(path)
        checkpoints.load_into(path, self._tensors())
        checkpoints.load_optimizer(path, self._optimizer)
        if facts["scaler"]:
            self._scaler.load_state_dict(facts["scaler"])
        return facts

    def _update(self, rate: float) -> None:
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        self._scaler.unscale_(self._optimizer)
        if self._recipe.clip:
            nn.utils.clip_grad_norm_(self._parameters, self._recipe.clip)
        self._scaler.step(self._optimizer)  # skipped if float16 overflowed
        self._scaler.update()
        self._optimizer.zero_grad()

    def _tensors(self) -> dict[str, Tensor]:
        averages = {f"average/{n}": tensor for n, tensor in enumerate(self.average.averages)}
        return checkpoints.changing_tensors(self._learner.network) | averages
