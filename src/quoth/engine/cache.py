"""Keeps a built graph and its probe in one zip file, whose checksums reveal any damage."""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from quoth.engine.probe import Probe
from quoth.engine.runtime import WEIGHTS_NAME, Graph
from quoth.storage import atomic_file


@dataclass(frozen=True)
class Built:
    """A graph ready to run. Only an int8 graph has a probe."""

    graph: Graph
    probe: Probe | None = None


def read_built(path: Path) -> Built | None:
    """The stored graph, or None if it is absent or damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            probe = json.loads(archive.read("probe.json"))
            graph = Graph(archive.read("graph.onnx"), archive.read(WEIGHTS_NAME))
            return Built(graph, Probe.from_json(probe) if probe else None)
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None


def write_built(path: Path, built: Built) -> None:
    """Store a graph atomically, so that processes that start together cannot spoil it."""
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("probe.json", json.dumps(built.probe.to_json() if built.probe else None))
        archive.writestr("graph.onnx", built.graph.model)
        archive.writestr(WEIGHTS_NAME, built.graph.weights)
