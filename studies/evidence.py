"""A result's folder: predictions, metrics, candidates, the loss log and facts, but no weights."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from quoth.data.example import Example
from quoth.data.log import LOG, read_log
from quoth.data.predictions import PREDICTIONS, write_by_id
from quoth.evaluation.reliability import score_readings
from quoth.evaluation.saved import CANDIDATES, Saved, checksum, read_saved, write_saved
from quoth.reading.deciding import RAW
from quoth.reading.spans import Reading, Span
from quoth.storage import atomic_folder

FACTS, METRICS = "run.json", "metrics.json"


@dataclass(frozen=True)
class Evidence:
    """One run's or ensemble's folder, read back."""

    name: str
    facts: dict[str, Any]
    readings: list[Reading]
    log: list[dict[str, Any]]


def read_facts(folder: Path) -> dict[str, Any]:
    """Nothing, unless the folder is there."""
    return json.loads((folder / FACTS).read_bytes()) if (folder / FACTS).is_file() else {}


def read_results(results: Path, dev: Sequence[Example]) -> dict[str, Evidence]:
    """Every result in a folder of them, all of which must be of these questions."""
    return {
        own.name: Evidence(
            own.name, read_facts(own), read_saved(own / CANDIDATES, own.name).of(dev), read_log(own)
        )
        for own in sorted(path.parent for path in results.glob(f"[!.]*/{FACTS}"))
    }


def write_evidence(folder: Path, result: Evidence, dev: Sequence[Example], spans: int) -> None:
    """Each question keeps that many of its best spans. An older result gives way to this one."""
    by_id = {example.id: own for example, own in zip(dev, result.readings, strict=True)}
    small = {name: _compact(reading, spans) for name, reading in by_id.items()}
    checks = {example.id: checksum(example) for example in dev}
    metrics = score_readings(dev, result.readings, RAW)
    shutil.rmtree(folder, ignore_errors=True)
    with atomic_folder(folder) as draft:
        write_saved(draft / CANDIDATES, Saved(result.name, RAW, (), small, checks))
        write_by_id(draft / PREDICTIONS, ((k, RAW.decide(own).text) for k, own in by_id.items()))
        for name, content in ((METRICS, metrics), (FACTS, result.facts)):
            (draft / name).write_text(json.dumps(content, indent=2) + "\n")
        if result.log:
            (draft / LOG).write_text("".join(json.dumps(entry) + "\n" for entry in result.log))


def thinned(log: Sequence[dict[str, Any]], most: int = 200) -> list[dict[str, Any]]:
    """Every dev entry, and about `most` train entries, each with the mean loss since the last."""
    train = [entry for entry in log if entry["split"] == "train"]
    size = len(train) // most + 1
    parts = (train[at : at + size] for at in range(0, len(train), size))
    means = [own[-1] | {"loss": round(sum(e["loss"] for e in own) / len(own), 4)} for own in parts]
    return sorted([*means, *(e for e in log if e["split"] == "dev")], key=lambda e: e["step"])


def _compact(reading: Reading, spans: int) -> Reading:
    """With four digits, unless that would tip the decision."""

    def rounded(span: Span) -> Span:
        probability = float(f"{span.probability:.4g}")
        return replace(span, probability=probability, logit=round(span.logit, 3))

    exact = Reading(reading.spans[:spans], reading.no_answer)
    small = Reading(tuple(map(rounded, exact.spans)), rounded(exact.no_answer))
    return small if RAW.decide(small).text == RAW.decide(exact).text else exact
