"""A task that a toy network learns in seconds: who lives where."""

import json
import random

import numpy as np

from quoth.data.example import Example, Label

NAMES = ["Ada", "Bo", "Cy", "Di", "Eve", "Flo", "Gus", "Hal"]
TOWNS = ["Oslo", "Lima", "Rome", "Bern", "New York", "Cape Town"]
SMALL = {
    "bidaf": {"hidden_width": 16, "attention_heads": 2, "dropout": 0.0},
    "qanet": {"hidden_width": 16, "attention_heads": 2, "model_blocks": 1, "dropout": 0.0},
}


def toy_examples(count, seed=0):
    """Every fourth question is about somebody whom its context does not mention."""
    chance, examples = random.Random(seed), []
    for number in range(count):
        *present, absent = chance.sample(NAMES, chance.randint(2, 4))
        facts = [f"{name} lives in {chance.choice(TOWNS)}." for name in present]
        context, fact = " ".join(facts), chance.choice(facts)
        name, town = fact.removesuffix(".").split(" lives in ")
        labels = (Label(town, context.index(fact) + fact.index(town)),)
        if number % 4 == 3:
            name, labels = absent, ()
        question = f"Where is {name}{' now' * (number % 2)}?"
        examples.append(Example(f"q{number}", question, context, labels, f"doc{number // 4}"))
    return examples


def write_vectors(path):
    words = [*NAMES, *" ".join(TOWNS).split(), "lives", "in", "where", "is", ".", "?", "unseen"]
    rows = np.random.default_rng(0).normal(size=(len(words), 12)).round(3)
    path.write_text(
        "".join(f"{w} {' '.join(map(str, r))}\n" for w, r in zip(words, rows, strict=True))
    )
    return path


def as_flags(settings):
    return [f"--set={key}={json.dumps(value, default=str)}" for key, value in settings.items()]


def read_log(folder, split):
    entries = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry["split"] == split]
