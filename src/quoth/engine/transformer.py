"""Opens a transformer checkpoint on ONNX Runtime: finds or builds its graph, and probes it."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from quoth.engine.cache import Built, read_built, write_built
from quoth.engine.checkpoint import Checkpoint
from quoth.engine.encoder import embedder, read_encoder
from quoth.engine.interface import Head, Inputs, Precision
from quoth.engine.probe import Probe
from quoth.engine.runtime import Graph, OnnxEngine
from quoth.errors import DataError, QuothWarning
from quoth.storage import cache_dir

# Raise this with any change to what is built, so that older graphs are passed over.
GRAPH_VERSION = 1
GRAPHS = "graphs"


@dataclass(frozen=True)
class Samples:
    """Windows of ordinary text in this model's tokens. The first probe window is short."""

    tuning: Sequence[Inputs]
    probe: Sequence[Inputs]


@dataclass(frozen=True, kw_only=True)
class Graphs:
    """The graphs of one checkpoint."""

    checkpoint: Checkpoint
    head: Head
    threads: int
    samples: Callable[[], Samples]
    cache: bool = True
    """False for a model that is opened only once, such as a trial export."""

    def open(self, precision: Precision) -> OnnxEngine:
        """An engine in that precision, or in float32 if int8 fails its probe."""
        built = self._find(precision) or self._build_and_cache(precision)
        engine = self._engine(built.graph, precision)
        if built.probe is None or built.probe.passes(engine):
            return engine
        warnings.warn(
            "int8 is not accurate enough for this model on this processor; using float32",
            QuothWarning,
            stacklevel=2,
        )
        return self.open("float32")

    def ship(self, folder: Path) -> None:
        """Put the int8 graph in a folder with these weights, so that it travels with them."""
        write_built(folder / self._name("int8"), self._find("int8") or self._build("int8"))

    @cached_property
    def _fingerprint(self) -> str:
        return self.checkpoint.fingerprint()

    def _name(self, precision: Precision) -> Path:
        return Path(GRAPHS, f"{self._fingerprint}-{self.head}-{precision}-v{GRAPH_VERSION}.zip")

    def _find(self, precision: Precision) -> Built | None:
        name = self._name(precision)
        return read_built(self.checkpoint.folder / name) or read_built(cache_dir() / name)

    def _build_and_cache(self, precision: Precision) -> Built:
        built = self._build(precision)
        try:
            if self.cache:
                write_built(cache_dir() / self._name(precision), built)
        except DataError as error:
            note = f"{error}; set QUOTH_CACHE to a writable folder to start faster next time"
            warnings.warn(note, QuothWarning, stacklevel=2)
        return built

    def _build(self, precision: Precision) -> Built:
        # Imported here because a cached graph runs without the onnx package, which is slow to load.
        from quoth.engine.graph import write_graph
        from quoth.engine.quantization import quantize

        encoder = read_encoder(self.checkpoint, self.head)
        if precision == "float32":
            return Built(write_graph(encoder))
        samples, embed = self.samples(), embedder(self.checkpoint)
        graph = write_graph(quantize(encoder, [embed(w) for w in samples.tuning], self.threads))
        exact, rounded = self._engine(write_graph(encoder), "float32"), self._engine(graph, "int8")
        return Built(graph, Probe.record(samples.probe, exact, rounded))

    def _engine(self, graph: Graph, precision: Precision) -> OnnxEngine:
        feed = embedder(self.checkpoint)
        return OnnxEngine(graph, feed, precision=precision, threads=self.threads)
