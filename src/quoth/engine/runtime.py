"""All ONNX Runtime set-up: a graph in, a thread-safe engine out."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from quoth.engine.interface import Floats, Inputs

# ONNX Runtime reads this as it is imported. quoth sends nothing anywhere.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # in case the program imported it first

# One window has too little work to share out further.
MOST_THREADS_PER_WINDOW = 8
WEIGHTS_NAME = "weights.bin"


@dataclass(frozen=True)
class Graph:
    """An ONNX model, and the external data that it knows as WEIGHTS_NAME."""

    model: bytes
    weights: bytes = b""


def open_session(graph: Graph, threads: int) -> Any:
    """Load a graph for the CPU."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures arrive as exceptions
    # Every window has its own length, so a memory plan for each shape would only pile up.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.prepack.enable_parallel", "1")
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    if graph.weights:
        options.add_external_initializers_from_files_in_memory(
            [WEIGHTS_NAME], [graph.weights], [len(graph.weights)]
        )
    session = onnxruntime.InferenceSession(
        graph.model,
        options,
        providers=["CPUExecutionProvider"],
        # The fused operator is not vectorised: it takes five times as long as its two parts.
        disabled_optimizers=["SkipLayerNormFusion"],
    )
    session.borrowed_weights = graph.weights  # they were not copied, so they must outlive it
    return session


class OnnxEngine:
    """Runs one unpadded window per call, so that no answer depends on another question.

    Many windows go fastest with a core each, and a lone window with all the cores. Each way has
    its own session, opened when first needed.
    """

    def __init__(
        self, graph: Graph, feed: Callable[[Inputs], Inputs], *, precision: str, threads: int
    ) -> None:
        """`feed` turns a window into the graph's inputs, by looking up its token vectors."""
        self.precision = precision
        self.streams = threads
        self._graph = graph
        self._feed = feed
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()
        self._cores = threading.BoundedSemaphore(threads)
        self._callers = 0

    def run(self, inputs: Inputs, *, alone: bool) -> Floats:
        """Return [tokens, 2] start and end logits."""
        with self._lock:
            wide = alone and self._callers == 0
            threads = min(self.streams, MOST_THREADS_PER_WINDOW) if wide else 1
            if threads not in self._sessions:
                self._sessions[threads] = open_session(self._graph, threads)
            self._callers += 1
        try:
            with self._cores:
                logits: Floats = self._sessions[threads].run(["logits"], self._feed(inputs))[0]
            return logits[0]  # type: ignore[no-any-return]
        finally:
            with self._lock:
                self._callers -= 1
