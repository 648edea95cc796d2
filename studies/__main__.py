"""Trains every recipe, forms the published ensembles, and writes their tables and report."""

import argparse
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

from benchmarks import machine
from quoth.cli.terminal import note, show_warning
from quoth.data.example import Example
from quoth.data.named import squad_file
from quoth.errors import QuothError
from quoth.evaluation.answering import read_labelled
from quoth.storage import atomic_file
from studies.curves import draw_curves
from studies.evidence import read_results
from studies.joining import form_teams
from studies.plan import Profile
from studies.running import Bench, carry_out
from studies.tables import Tables, fill

ROOT = Path(__file__).parents[1]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m studies", description=__doc__)
    add = parser.add_argument
    add("--profile", default="published", help="'published', 'cpu' or a TOML file")
    add("--train", type=Path, default=machine.default_data("train"))
    add("--dev", type=Path, default=machine.default_data("dev"))
    add("--word-vectors", help="GloVe or word2vec text (default: download GloVe)")
    add("--recipes", nargs="+", default=[], metavar="FILE", help="more recipes to run")
    add("--seeds", nargs="+", type=int, default=[], help="more seeds of each recipe")
    add("--only", nargs="+", default=[], metavar="NAME", help="train just these, such as 'bert-*'")
    add("--out", type=Path, help="(default: runs/PROFILE)")
    add("--publish", action="store_true", help="copy these runs to results/, and update the docs")
    return parser.parse_args()


def summarise(results: Path, profile: Profile, dev: list[Example], curves: Path) -> dict[str, str]:
    form_teams(results, profile.teams, dev)
    tables = Tables(read_results(results, dev), dev)
    draw_curves(tables.figures, curves)
    return tables.all()


def write(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode())
    note(f"wrote {path}")


def main() -> None:
    arguments = parse()
    profile = Profile.named(arguments.profile)
    runs = profile.runs(arguments.recipes, arguments.seeds, arguments.only, arguments.word_vectors)
    out, dev_file = arguments.out or Path("runs", profile.name), squad_file(arguments.dev)
    dev, results = read_labelled(dev_file), out / "results"
    if arguments.publish:
        read_results(ROOT / "results", dev)  # refuses other questions now, and not after the runs
    for run in runs:
        carry_out(run, Bench(squad_file(arguments.train), dev_file, dev, out))

    tables = summarise(results, profile, dev, out / "curves.png")
    write(
        out / "tables.md", "\n".join(f"## {k}\n\n{table}" for k, table in tables.items() if table)
    )
    report = ["report", dev_file, *sorted(results.glob("[!.]*")), "--out", out / "report.html"]
    subprocess.run([sys.executable, "-m", "quoth", *report], check=True)
    if arguments.publish:
        for run in runs:
            shutil.copytree(results / run.name, ROOT / "results" / run.name, dirs_exist_ok=True)
        page = ROOT / "docs/results.md"
        tables = summarise(ROOT / "results", profile, dev, page.with_name("curves.png"))
        write(page, fill(page.read_text("utf-8"), tables))


if __name__ == "__main__":
    warnings.showwarning = show_warning
    try:
        main()
    except QuothError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("stopped; the same command continues from here")
