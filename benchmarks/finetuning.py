"""Fine-tunes `fast` on some of COVID-QA's papers, and scores it on the others and on SQuAD."""

import argparse
import logging
import random
from pathlib import Path

import numpy as np

import quoth
from benchmarks import machine
from quoth.data.example import Example
from quoth.data.squad_writing import write_examples
from quoth.evaluation.answering import pairs_of, read_labelled
from quoth.evaluation.metric import mark, score
from quoth.reading.manifest import read_manifest

HELD_OUT_PAPERS = 20
FORCED = {"always_answer": True, "read_all": True}


def answers(reader: quoth.Reader, examples: list[Example], **options: bool) -> dict[str, str]:
    found = reader.ask_many(pairs_of(examples), **options)
    return {example.id: answer.text for example, answer in zip(examples, found, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("covid", help="COVID-QA, as SQuAD JSON")
    parser.add_argument("--out", type=Path, default=Path("runs/covid"))
    parser.add_argument("--minutes", type=float, default=18)
    parser.add_argument("--questions", type=int, default=130, help="from the held-out papers")
    parser.add_argument("--squad-questions", type=int, default=600)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("quoth").setLevel(logging.INFO)

    everything, chance = read_labelled(arguments.covid), random.Random(0)
    held = chance.sample(sorted({example.document for example in everything}), HELD_OUT_PAPERS)
    test = [example for example in everything if example.document in held]
    test = chance.sample(test, min(arguments.questions, len(test)))
    arguments.out.mkdir(parents=True, exist_ok=True)
    train = write_examples(
        arguments.out / "train.json", (e for e in everything if e.document not in held)
    )
    model = arguments.out / "model"
    quoth.train(
        "finetune",
        train=train,
        out=model,
        minutes=arguments.minutes,
        evaluations=1,
        evaluation_questions=60,
    )

    cap = read_manifest(model).windowing.max_answer_tokens
    squad = chance.sample(read_labelled(machine.default_data("dev")), arguments.squad_questions)
    print(f"{machine.describe()}; {len(test)} questions; answers of at most {cap} tokens\n")
    print("| | COVID-QA EM | COVID-QA F1 | SQuAD no-answer accuracy | SQuAD F1 |")
    print("|---|--:|--:|--:|--:|")
    marks = []
    for label, name in (("Before", "fast"), ("After", model)):
        found = answers(quoth.load(name, max_answer_tokens=cap), test, **FORCED)
        marks.append([100 * mark(example, found[example.id]).f1 for example in test])
        own, old = score(test, found), score(squad, answers(quoth.load(name, raw=True), squad))
        figures = (own["exact"], own["f1"], old["NoAns_exact"], old["f1"])
        print(f"| {label} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)
    gains = np.subtract(marks[1], marks[0])
    error = gains.std(ddof=1) / len(gains) ** 0.5
    print(f"\nF1 gained: {gains.mean():.1f}, standard error {error:.1f}")


if __name__ == "__main__":
    main()
