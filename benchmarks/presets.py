"""Fits the presets on SQuAD dev, and prints their cross-validated scores.

With --write, the fitted values go into the package, with those for long texts.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import quoth
from benchmarks import machine
from benchmarks.corpora import split_for_tuning, whole_articles
from quoth.data.example import Example
from quoth.evaluation.answering import pairs_of, read_labelled, readings_of, silently
from quoth.evaluation.fitting import fit
from quoth.evaluation.folds import folds
from quoth.evaluation.reliability import raw_scores, score_answers
from quoth.evaluation.search import Choice, Search
from quoth.reading.deciding import RAW, Decider
from quoth.reading.manifest import read_manifest, write_manifest
from quoth.reading.presets import PRESET_FOLDER, ROBERTA_BASE, TINYROBERTA
from quoth.reading.rules import Rule
from quoth.reading.spans import Reading

MOST_PASSED_ON = 0.3
DOCUMENT_QUESTIONS = 1200
DOCUMENT_THRESHOLD = 0.35
"""Lower than a paragraph's, since each further passage is a further chance of a wrong answer."""


def choose(preset: str, table: Search, known: Sequence[int]) -> Choice:
    if preset == "balanced":
        return table.cut_off(MOST_PASSED_ON, known)
    return Choice((0,) if preset == "fast" else (0, 1), Rule("max-pair"))


def fit_confidence(examples: list[Example], readings: list[Reading]) -> Decider:
    """The threshold stays at 0.5: half of dev is unanswerable on purpose, unlike users' texts."""
    return replace(fit(examples, readings, RAW), threshold=RAW.threshold)


def fit_documents(preset: str, examples: list[Example]) -> Decider:
    """On the tuning articles, each read whole. The other articles are left for scoring."""
    tuning, _ = split_for_tuning(whole_articles(examples))
    sample = sorted(random.Random(0).sample(range(len(tuning)), DOCUMENT_QUESTIONS))
    asked = [tuning[index] for index in sample]
    fitted = fit(asked, list(quoth.load(preset).read(pairs_of(asked))), RAW)
    return Decider(DOCUMENT_THRESHOLD, (fitted.documents or fitted).calibration)


def member_readings(examples: list[Example], runs: Sequence[str]) -> Search:
    columns = [readings_of(run, run, examples, silently).of(examples) for run in runs]
    return Search(examples, list(zip(*columns, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=machine.default_data("dev"))
    names = [TINYROBERTA.name, ROBERTA_BASE.name]
    parser.add_argument("--members", nargs=2, default=names, help="or their saved candidates")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    examples = read_labelled(Path(arguments.data))
    table = member_readings(examples, arguments.members)

    print("| Preset | Raw EM / F1 | Raw ECE | Calibrated EM / F1 | ECE | Asks the second |")
    print("|---|--:|--:|--:|--:|--:|")
    for preset in ("fast", "balanced", "best"):
        readings, answers = {}, {}
        for known, held in folds(examples):  # the cut-off and the calibration are fitted together
            combined = list(map(choose(preset, table, known).combine, table.readings))
            decider = fit_confidence([examples[i] for i in known], [combined[i] for i in known])
            readings |= {index: combined[index] for index in held}
            answers |= {index: decider.decide(combined[index]) for index in held}
        raw = raw_scores(examples, [readings[index] for index in sorted(readings)])
        fitted = score_answers(examples, [answers[index] for index in sorted(answers)])
        cells = [f"{s['exact']:.2f} / {s['f1']:.2f} | {s['ece']:.3f}" for s in (raw, fitted)]
        second = sum(len(reading.members) > 1 for reading in readings.values()) / len(readings)
        print(f"| `{preset}` | {' | '.join(cells)} | {second:.0%} |")
        if arguments.write:
            choice = choose(preset, table, list(range(len(examples))))
            decider = fit_confidence(examples, list(map(choice.combine, table.readings)))
            manifest = read_manifest(PRESET_FOLDER / preset).deciding_by(decider)
            rule = choice.rule if manifest.members else None
            manifest = replace(manifest, rule=rule)
            write_manifest(PRESET_FOLDER / preset, manifest)
            documents = fit_documents(preset, examples)
            write_manifest(PRESET_FOLDER / preset, replace(manifest, documents=documents))


if __name__ == "__main__":
    main()
