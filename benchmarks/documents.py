"""Long texts: whole articles against their paragraphs, papers against the pipeline, and size."""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import quoth
from benchmarks import command, machine
from benchmarks.answering import ROUNDS, STARTS, WORKER, Contender, request
from benchmarks.corpora import pages_of_text, split_for_tuning, whole_articles
from quoth.data.example import Example
from quoth.evaluation.answering import pairs_of, read_labelled
from quoth.evaluation.metric import score
from quoth.evaluation.reliability import score_answers
from quoth.reading.places import local_folder, locate

LONGEST_PAPER_ANSWER = "100"


def articles(dev: list[Example], model: str) -> None:
    """The two take turns, article by article."""
    _, held = split_for_tuning(dev)
    reader, ways = quoth.load(model), {"Its paragraph": held, "Its article": whole_articles(held)}
    answers, seconds = defaultdict(dict), defaultdict(float)
    for title in dict.fromkeys(example.document for example in held):
        for way, examples in ways.items():
            own = [example for example in examples if example.document == title]
            began = time.perf_counter()
            answers[way] |= zip((e.id for e in own), reader.ask_many(pairs_of(own)), strict=True)
            seconds[way] += time.perf_counter() - began
    print(f"\n| {len(held)} questions, asked of | F1 | Answerable F1 | ECE | Passages | Time |")
    print("|---|--:|--:|--:|--:|--:|")
    for way, examples in ways.items():
        own = [answers[way][example.id] for example in examples]
        s, read = score_answers(examples, own), statistics.mean(a.passages_read for a in own)
        print(
            f"| {way} | {s['f1']:.1f} | {s['HasAns_f1']:.1f} | {s['ece']:.3f} | {read:.1f} "
            f"| {1000 * seconds[way] / len(own):.0f} ms |",
            flush=True,
        )


def papers(covid: list[Example], count: int, model: str, peers: Path) -> None:
    """Each question comes with its paper, and nothing is kept from one to the next."""
    examples = random.Random(0).sample(split_for_tuning(covid)[1], count)
    peer = [str(peers / "bin/python"), WORKER, "pipeline", str(local_folder(locate(model)))]
    contenders = [
        Contender("quoth", [sys.executable, WORKER, "quoth", model, LONGEST_PAPER_ANSWER]),
        Contender("transformers 4.57 pipeline", [*peer, LONGEST_PAPER_ANSWER]),
    ]
    processes = [contender.launch() for contender in contenders]
    for process in processes:
        request(process, [min(covid, key=lambda example: len(example.context))], together=False)
    for turn in range(ROUNDS):
        print(f"round {turn + 1} of {ROUNDS}", file=sys.stderr)
        for contender, process in zip(contenders, processes, strict=True):
            report = request(process, batch := examples[turn::ROUNDS], together=True)
            contender.seconds += sum(report["seconds"])
            contender.answers |= zip((e.id for e in batch), report["answers"], strict=True)
    print(f"\n| {count} COVID-QA questions | EM | F1 | Time |\n|---|--:|--:|--:|")
    for c, process in zip(contenders, processes, strict=True):
        process.communicate()
        s, each = score(examples, c.answers), 1000 * c.seconds / count
        print(f"| {c.name} | {s['exact']:.1f} | {s['f1']:.1f} | {each:,.0f} ms |", flush=True)


def sizes(dev: list[Example], filler: list[Example], model: str) -> None:
    """`quoth ask` from process start: the median over some questions."""
    asked = random.Random(0).sample([example for example in dev if example.labels], 3 * STARTS)
    runs = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for example in asked:
            for pages in (0, 100, 1_000, 10_000):
                file = Path(folder, "text.txt")
                file.write_text(pages_of_text(pages, filler, example.context), "utf-8")
                asking = ("ask", example.question, file, "--model", model, "--json")
                runs[pages].append(command.measure(*asking))
    print("\n| Text | First answer | Peak memory | F1 |\n|---|--:|--:|--:|")
    for pages, own in runs.items():
        texts = {e.id: json.loads(run.output)["text"] for e, run in zip(asked, own, strict=True)}
        print(
            f"| {f'{pages:,} pages' if pages else 'One paragraph'} "
            f"| {statistics.median(run.seconds for run in own):.2f} s "
            f"| {statistics.median(run.megabytes for run in own):.0f} MB "
            f"| {score(asked, texts)['f1']:.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' environment")
    parser.add_argument("--parts", nargs="+", default=["articles", "papers", "sizes"])
    parser.add_argument("--covid", default=machine.other_data("covid-qa.json.gz"))
    parser.add_argument("--covid-questions", type=int, default=200)
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    model, dev = arguments.model, read_labelled(machine.default_data("dev"))
    quoth.load(model)  # fetches the weights and builds the graph
    print(machine.describe())
    if "articles" in arguments.parts:
        articles(dev, model)
    if "sizes" in arguments.parts:
        sizes(dev, read_labelled(machine.default_data("train")), model)
    if "papers" in arguments.parts and not arguments.covid:
        print("\nThe papers are left out: name COVID-QA's file with --covid.")
    elif "papers" in arguments.parts:
        papers(read_labelled(arguments.covid), arguments.covid_questions, model, arguments.peers)


if __name__ == "__main__":
    main()
