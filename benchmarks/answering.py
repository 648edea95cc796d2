"""quoth beside the transformers pipeline and a stock ONNX export: same weights, same questions.

The contenders take turns on slices of the questions, so a machine whose speed drifts affects
them all alike.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import quoth
from benchmarks import machine
from quoth.data.example import Example
from quoth.data.labelled import read_examples
from quoth.evaluation.metric import score
from quoth.reading.places import local_folder, locate
from quoth.reading.presets import PRESETS

WORKER = str(Path(__file__).with_name("contenders.py"))
ROUNDS = 5
STARTS = 5
ENVIRONMENT = os.environ | {
    "HF_HUB_OFFLINE": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "PYTHONWARNINGS": "ignore",
}


@dataclass
class Contender:
    name: str
    command: list[str]
    starts: list[float] = field(default_factory=list)
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0.0
    megabytes: float = 0.0
    answers: dict[str, str] = field(default_factory=dict)

    def launch(self) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen(self.command, stdin=pipe, stdout=pipe, text=True, env=ENVIRONMENT)


def request(process: subprocess.Popen[str], examples: list[Example], *, together: bool) -> Any:
    assert process.stdin and process.stdout
    pairs = [(example.question, example.context) for example in examples]
    print(json.dumps({"pairs": pairs, "together": together}), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit(f"{process.args} failed"))


def measure(contenders: list[Contender], examples: list[Example], singles: int) -> None:
    processes = [contender.launch() for contender in contenders]
    for process in processes:  # warm up, and bring every file into the page cache
        request(process, examples[:4], together=True)
        request(process, examples[:2], together=False)
    for turn in range(ROUNDS):
        print(f"round {turn + 1} of {ROUNDS}", file=sys.stderr)
        batch = examples[turn::ROUNDS]
        for contender, process in zip(contenders, processes, strict=True):
            report = request(process, batch, together=True)
            contender.seconds += sum(report["seconds"])
            contender.answers |= zip((e.id for e in batch), report["answers"], strict=True)
            report = request(process, batch[: max(1, singles // ROUNDS)], together=False)
            contender.latencies += report["seconds"]
            contender.megabytes = report["megabytes"]
    for process in processes:
        process.communicate()
    for turn in range(STARTS):
        for contender in contenders:
            began = time.perf_counter()
            with contender.launch() as process:
                request(process, [examples[turn]], together=False)
                contender.starts.append(time.perf_counter() - began)


def table(contenders: list[Contender], examples: list[Example]) -> str:
    lines = [
        "| | Questions a second | Median latency | 95th percentile | First answer "
        "| Peak memory | F1 |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for c in contenders:
        slow = statistics.quantiles(c.latencies, n=20)[-1]
        lines.append(
            f"| {c.name} | {len(examples) / c.seconds:.1f} "
            f"| {1000 * statistics.median(c.latencies):.0f} ms | {1000 * slow:.0f} ms "
            f"| {statistics.median(c.starts):.2f} s | {c.megabytes:.0f} MB "
            f"| {score(examples, c.answers)['f1']:.1f} |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' environment")
    parser.add_argument("--data", help="SQuAD JSON (default: the dev set)")
    parser.add_argument("--questions", type=int, default=300)
    parser.add_argument("--singles", type=int, default=60, help="questions timed one by one")
    parser.add_argument("--presets", nargs="+", default=list(PRESETS))
    arguments = parser.parse_args()

    everything = read_examples(arguments.data or machine.default_data("dev"))
    examples = random.Random(0).sample(everything, min(arguments.questions, len(everything)))
    for preset in arguments.presets:
        quoth.load(preset)  # fetches the weights and builds the graphs
    folder = local_folder(locate("fast"))
    peer, ours = [str(arguments.peers / "bin/python"), WORKER], [sys.executable, WORKER]
    graph = arguments.peers / f"{folder.name}.onnx"
    if not graph.exists():
        subprocess.run([*peer, "prepare", folder, graph], check=True, env=ENVIRONMENT)

    contenders = [
        *(Contender(f"quoth `{name}`", [*ours, "quoth", name]) for name in arguments.presets),
        Contender("transformers 4.57 pipeline", [*peer, "pipeline", str(folder)]),
        Contender("ONNX export, stock int8", [*peer, "export", str(folder), str(graph)]),
    ]
    measure(contenders, examples, arguments.singles)
    print(f"{machine.describe()}; {len(examples)} questions\n\n{table(contenders, examples)}")


if __name__ == "__main__":
    main()
