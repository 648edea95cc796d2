"""`quoth predict`: its memory as the rows grow, and its rate alone and on a cluster."""

import argparse
import random
import tempfile
from itertools import cycle, islice
from pathlib import Path

from distributed import LocalCluster

import quoth
from benchmarks import command, machine
from quoth.data.example import Example
from quoth.data.writing import write_table
from quoth.engine.cores import allowed_cores
from quoth.evaluation.answering import read_labelled

SHORT = 60
"""Characters of context. Memory depends on the count of rows, and short ones keep the run short."""


def write_rows(path: Path, examples: list[Example], count: int, longest: int | None = None) -> Path:
    def rows():
        for number, example in enumerate(islice(cycle(examples), count)):
            context = f"{number} {example.context[:longest]}"
            yield {"id": f"row-{number}", "question": example.question, "context": context}

    write_table(path, ["id", "question", "context"], rows)
    return path


def memory(folder: Path, examples: list[Example], suffix: str, counts: list[int]) -> None:
    print(f"\n| Rows of {suffix} | Time | Peak memory |\n|---|--:|--:|")
    for count in counts:
        data = write_rows(folder / f"short{suffix}", examples, count, SHORT)
        run = command.measure("predict", data, "--out", folder / f"out{suffix}")
        print(f"| {count:,} | {run.seconds:.0f} s | {run.megabytes:.0f} MB |", flush=True)


def rate(folder: Path, examples: list[Example], count: int) -> None:
    job = ("predict", write_rows(folder / "whole.jsonl", examples, count), "--out")
    runs = {"One process": command.measure(*job, folder / "local.jsonl")}
    workers = allowed_cores()
    with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as cluster:
        spread = (folder / "spread.jsonl", "--scheduler", cluster.scheduler_address)
        runs[f"A cluster of {workers} workers on the same cores"] = command.measure(*job, *spread)
    print(f"\n| {count:,} paragraphs | Questions a second | Core-hours for 100 million |")
    print("|---|--:|--:|")
    for name, run in runs.items():
        each = run.seconds / count
        print(f"| {name} | {1 / each:.1f} | {1e8 * each * workers / 3600:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=machine.default_data("dev"))
    parser.add_argument("--format", default=".csv", choices=[".csv", ".jsonl", ".parquet"])
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--questions", type=int, default=2000, help="for the rate")
    arguments = parser.parse_args()
    examples = read_labelled(arguments.data)
    random.Random(0).shuffle(examples)
    quoth.load()
    print(machine.describe())
    with tempfile.TemporaryDirectory() as folder:
        rate(Path(folder), examples, arguments.questions)
        memory(Path(folder), examples, arguments.format, arguments.rows)


if __name__ == "__main__":
    main()
