"""Training speed: each family in float32 and mixed precision, beside the usual way to train it."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import machine
from quoth.data.example import Example
from quoth.data.labelled import read_examples
from quoth.data.squad_writing import write_examples
from quoth.training.devices import set_up
from quoth.training.recipe import Recipe

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
QUESTIONS = 6400
# The label, the contender, its recipe and how many examples are timed.
ROWS = [
    ("`bidaf`", "ours", "bidaf", 640),
    ("`bidaf`, plain", "plain", "bidaf", 192),
    ("`bidaf-attention-char200`", "ours", "bidaf-attention-char200", 256),
    ("`bidaf-cpu`", "ours", "bidaf-cpu", 1280),
    ("`qanet-char200`", "ours", "qanet-char200", 128),
    ("`bert-384` on MiniLM-L6", "ours", "bert-384", 160),
    ("transformers' `Trainer` on MiniLM-L6", "trainer", "bert-384", 60),
]


def write_inputs(folder: Path, examples: list[Example]) -> tuple[Path, Path]:
    """The sampled questions, and a 300-wide vector file: speed does not depend on its numbers."""

    data, vectors = write_examples(folder / "data.json", examples), folder / "vectors.txt"
    words = sorted({word for e in examples for word in e.question.split() if word.isalpha()})
    numbers = np.random.default_rng(0).normal(scale=0.3, size=(len(words), 300)).round(2)
    lines = (
        f"{w} {' '.join(map(str, row))}" for w, row in zip(words, numbers.tolist(), strict=True)
    )
    vectors.write_text("\n".join(lines), encoding="utf-8")
    return data, vectors


def measure(role: str, recipe: str, settings: dict[str, Any], data: Path, count: int) -> Any:
    arguments = [role, recipe, json.dumps(settings), str(data), str(count)]
    command = [sys.executable, "-m", "benchmarks.trainees", *arguments]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="SQuAD JSON (default: the train set)")
    arguments = parser.parse_args()
    everything = read_examples(arguments.data or machine.default_data("train"))
    examples = random.Random(0).sample(everything, min(QUESTIONS, len(everything)))

    with set_up(Recipe(name="probe")) as hardware:
        print(f"{machine.describe()}; {hardware.describe()}\n")
        half = str(hardware.half or "bfloat16").removeprefix("torch.")
    emulated = hardware.half is None
    print(f"| Examples a second | float32 | Mixed {half}{', emulated' * emulated} | Peak memory |")
    print("|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        data, vectors = write_inputs(Path(folder), examples)
        for label, role, recipe, count in ROWS:
            start = {"encoder": ENCODER} if "bert" in recipe else {"word_vectors": str(vectors)}
            exact, mixed = (
                measure(role, recipe, start | {"mixed_precision": "off"}, data, count),
                "",
            )
            if role == "ours":
                # Emulation is so slow that it gets two batches of four.
                settings = (
                    start | {"mixed_precision": half} | ({"batch_size": 4} if emulated else {})
                )
                mixed = (
                    f"{measure(role, recipe, settings, data, 8 if emulated else count)['rate']:.1f}"
                )
            row = (label, f"{exact['rate']:.1f}", mixed, f"{exact['megabytes']:.0f} MB")
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
