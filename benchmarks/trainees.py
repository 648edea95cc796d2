"""One contender of the training benchmark, in a process of its own. It prints its figures.

Each is timed after a warm-up, on batches that it makes from the same questions.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from benchmarks.contenders import peak_megabytes
from quoth.data.labelled import read_examples
from quoth.engine.fallback import load_pretrained
from quoth.networks.bidaf import BiLSTM
from quoth.reading.places import local_folder, locate
from quoth.training.batches import Plan, collate, summed_loss
from quoth.training.devices import set_up
from quoth.training.optimizers import MovingAverage, make_optimizer
from quoth.training.recipe import Recipe, load_recipe
from quoth.training.run import choose_windowing, make_learner
from quoth.training.stepper import Stepper
from quoth.training.targets import label_windows


def prepare(recipe: Recipe, data: str) -> tuple[Any, list[Any]]:
    examples = read_examples(Path(data))
    learner = make_learner(recipe, examples)
    windowing = choose_windowing(recipe, learner, examples)
    return learner, list(label_windows(examples, learner.tokenizer, windowing))


def ours(recipe: Recipe, data: str, count: int) -> float:
    """quoth's own steps. The batches are bucketed among all the data, as in a real run."""
    learner, questions = prepare(recipe, data)
    plan = Plan(questions, batch_size=recipe.batch_size, empty_windows=recipe.empty_windows, seed=0)
    # Evenly spread over the lengths, so that a few batches stand for a whole epoch.
    batches = sorted(
        map(plan.batch, range(plan.steps_per_epoch - 1)), key=lambda b: sum(map(len, b))
    )
    steps = max(2, count // recipe.batch_size)
    chosen = [batches[int((n + 0.5) * len(batches) / steps)] for n in range(steps)]
    with set_up(recipe) as hardware:
        learner.network.to(hardware.device)
        stepper = Stepper(learner, recipe, hardware)
        stepper.step(chosen[0][:2], 0, recipe.learning_rate / 100)
        began = time.perf_counter()
        for number, batch in enumerate(chosen):
            stepper.step(batch, number, recipe.learning_rate / 100)
        return sum(map(len, chosen)) / (time.perf_counter() - began)


class PackedLSTM(nn.Module):
    """The usual way to write BiDAF's encoders."""

    def __init__(self, like: BiLSTM) -> None:
        super().__init__()
        first, self.dropout = like.forwards[0], like.dropout
        layers = len(like.forwards)
        self.lstm = nn.LSTM(
            first.input_size,
            first.hidden_size,
            layers,
            batch_first=True,
            bidirectional=True,
            dropout=self.dropout.p if layers > 1 else 0,
        )

    def forward(self, x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        packed = pack_padded_sequence(x, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        return self.dropout(pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0])


def plain_bidaf(recipe: Recipe, data: str, count: int) -> float:
    """The same network and optimiser, with packed LSTMs and batches padded in random order."""
    learner, questions = prepare(recipe, data)
    network, items = learner.network, [item for items in questions for item in items]
    for name in ("encoder", "modelling", "end_modelling"):
        setattr(network, name, PackedLSTM(getattr(network, name)))
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    parameters = list(network.to(device).parameters())
    optimizer, average = make_optimizer(recipe, parameters), MovingAverage(parameters, recipe.ema)

    def step(group: list[Any]) -> None:
        batch = collate(group, learner.tokenizer, device)
        loss = summed_loss(network(learner.feed(batch)), batch) / len(group)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, recipe.clip)
        optimizer.step()
        optimizer.zero_grad()
        average.update(0)
        loss.item()

    step(items[:8])
    began = time.perf_counter()
    for start in range(0, count, recipe.batch_size):
        step(items[start : start + recipe.batch_size])
    return count / (time.perf_counter() - began)


def trainer(recipe: Recipe, data: str, count: int) -> float:
    """transformers' Trainer as its run_qa.py example sets it: batches of 12, padded to 384."""
    from transformers import Trainer, TrainingArguments

    learner, questions = prepare(recipe, data)
    rows = []
    for item in [item for items in questions for item in items][:count]:
        batch = collate([item], learner.tokenizer, torch.device("cpu"))
        batch["attention_mask"] = batch["input_mask"].long()
        names = ("input_ids", "token_type_ids", "attention_mask")
        row = {n: nn.functional.pad(batch[n][0], (0, 384 - batch[n].shape[1])) for n in names}
        rows.append(
            row | dict(zip(("start_positions", "end_positions"), batch["targets"][0], strict=True))
        )

    def run(dataset: list[Any]) -> float:
        arguments = TrainingArguments(
            folder,
            per_device_train_batch_size=12,
            learning_rate=3e-5,
            num_train_epochs=1,
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        result = Trainer(network, arguments, train_dataset=dataset).train()
        return float(result.metrics["train_samples_per_second"])

    network, _ = load_pretrained(local_folder(locate(recipe.encoder)))
    with tempfile.TemporaryDirectory() as folder:
        run(rows[:4])
        return run(rows)


if __name__ == "__main__":
    role, name, settings, data, count = sys.argv[1:]
    contender = {"ours": ours, "plain": plain_bidaf, "trainer": trainer}[role]
    rate = contender(load_recipe(name, json.loads(settings)), data, int(count))
    print(json.dumps({"rate": rate, "megabytes": peak_megabytes()}))
