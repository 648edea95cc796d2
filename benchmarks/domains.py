"""The presets outside Wikipedia: as shipped, and calibrated on the other articles of each set."""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from benchmarks.presets import member_readings
from quoth.data.example import Example
from quoth.data.labels import verify
from quoth.evaluation.answering import read_labelled
from quoth.evaluation.fitting import cross_validated
from quoth.evaluation.reliability import score_answers
from quoth.reading.manifest import read_manifest
from quoth.reading.presets import PRESET_FOLDER, PRESETS, ROBERTA_BASE, TINYROBERTA
from quoth.training.splits import shorten


def ace(folder: Path) -> list[Example]:
    """Its three files as one set. It has no articles, so each sentence counts as one."""
    return [
        replace(example, id=f"{path.name}:{example.id}", document=" ".join(example.context.split()))
        for path in sorted(folder.glob("ace-whqa-*.json"))
        for example in read_labelled(path)
    ]


def covid(folder: Path, count: int) -> list[Example]:
    """A sample of its questions, each with about 400 words of its paper around the answer."""
    placed, _ = verify(read_labelled(folder / "covid-qa.json.gz"))
    return [shorten(example, seed=0) for example in random.Random(0).sample(placed, count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ace-whqa-*.json and covid-qa.json.gz")
    parser.add_argument("--covid-questions", type=int, default=200)
    arguments = parser.parse_args()
    sets = {
        "ACE-whQA": ace(arguments.folder),
        "COVID-QA": covid(arguments.folder, arguments.covid_questions),
    }

    print("| Set | Preset | F1 | Wrong abstentions | No-answer accuracy | ECE |")
    print("|---|---|--:|--:|--:|--:|")
    for name, examples in sets.items():
        rows = member_readings(examples, [TINYROBERTA.name, ROBERTA_BASE.name]).readings
        for preset in PRESETS:
            manifest = read_manifest(PRESET_FOLDER / preset)
            readings = [manifest.rule.combine(row) if manifest.rule else row[0] for row in rows]
            shipped = list(map(manifest.decider.decide, readings))
            columns = []
            for answers in (shipped, cross_validated(examples, readings, manifest.decider)):
                scores = score_answers(examples, answers)
                quiet = [not a for e, a in zip(examples, answers, strict=True) if e.labels]
                no_answer = f"{scores['NoAns_exact']:.0f}%" if "NoAns_exact" in scores else "-"
                columns.append(
                    (
                        f"{scores['f1']:.1f}",
                        f"{sum(quiet) / len(quiet):.0%}",
                        no_answer,
                        f"{scores['ece']:.2f}",
                    )
                )
            cells = " | ".join(" → ".join(pair) for pair in zip(*columns, strict=True))
            print(f"| {name} | `{preset}` | {cells} |".replace("- → -", ""), flush=True)


if __name__ == "__main__":
    main()
