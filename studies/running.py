"""Trains one planned model and keeps its evidence, unless that very run has already finished."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import quoth
from benchmarks import machine
from quoth.cli.terminal import note, with_progress
from quoth.cli.training_progress import TerminalMonitor
from quoth.data.example import Example
from quoth.data.log import read_log
from quoth.evaluation.answering import read_all
from quoth.reading.manifest import MANIFEST
from quoth.reading.spans import KEPT
from quoth.training.devices import set_up
from quoth.training.run_folder import MAY_CHANGE, RunFolder
from studies.evidence import Evidence, read_facts, thinned, write_evidence
from studies.plan import Planned


@dataclass(frozen=True)
class Bench:
    """The data, and the folder that gets `models/` and `results/`."""

    train: Path
    dev: Path
    examples: list[Example]
    out: Path


def carry_out(run: Planned, bench: Bench) -> None:
    """A stopped run continues. A model is never replaced: other settings get another folder."""
    settings = run.recipe.model_dump(mode="json")
    for key in ("word_vectors", "encoder"):
        if settings[key] and Path(settings[key]).exists():
            settings[key] = _describe(Path(settings[key]))
    inputs = {"train": _describe(bench.train), "dev": _describe(bench.dev), "settings": settings}
    learnt = inputs | {"settings": {k: v for k, v in settings.items() if k not in MAY_CHANGE}}
    identity = hashlib.sha256(json.dumps(learnt).encode()).hexdigest()[:12]
    folder, model = bench.out / "results" / run.name, bench.out / f"models/{run.name}-{identity}"
    if read_facts(folder).get("identity") == identity:
        note(f"{run.name} has already finished")
        return

    note(f"{run.name}: training into {model}")
    circumstances = _circumstances(run)
    if RunFolder(model).work.exists() or not (model / MANIFEST).exists():
        with TerminalMonitor() as monitor:
            data = {"train": bench.train, "dev": bench.dev}
            quoth.train(run.recipe, **data, out=model, resume=True, monitor=monitor)
    reader, log = quoth.load(model, raw=True), read_log(model)
    readings = read_all(reader, run.name, bench.examples, with_progress).of(bench.examples)
    facts = {
        "identity": identity,
        "minutes": round(log[-1]["seconds"] / 60, 1),
        "examples_seen": log[-1]["examples"],
        "precision": reader.precision,
        **circumstances,
        "overrides": {key: settings.get(key, value) for key, value in run.overrides.items()},
        **inputs,
    }
    # Only a vote needs more than the best span, and it is the transformers that vote.
    spans = KEPT - 1 if run.recipe.encoder else 1
    result = Evidence(run.name, facts, readings, thinned(log))
    write_evidence(folder, result, bench.examples, spans)


def _circumstances(run: Planned) -> dict[str, Any]:
    git = ["git", "-C", Path(__file__).parent, "describe", "--always", "--dirty"]
    with set_up(run.recipe) as hardware:
        return {
            "commit": subprocess.run(git, capture_output=True, text=True).stdout.strip() or None,
            "hardware": f"{machine.describe()}; {hardware.describe()}",
            "torch": version("torch"),
        }


@cache
def _describe(path: Path) -> dict[str, str]:
    """A file or a folder, by its name and content and not by where it lies."""
    digest = hashlib.sha256()
    for part in filter(Path.is_file, [path, *sorted(path.glob("*"))]):
        with part.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return {"name": path.name, "fingerprint": digest.hexdigest()[:16]}
