"""Runs an exported word-level network, with its word vectors mapped from disk."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.engine.checkpoint import damaged, index_tensors
from quoth.engine.interface import Inputs, Precision
from quoth.engine.runtime import Graph, OnnxEngine, open_session

GRAPH_FILES = {"float32": "model.onnx", "int8": "model.int8.onnx"}
VECTORS = "vectors.safetensors"

# What every word-level network is given for each word.
CHARACTERS_PER_WORD = 16
CHARACTER_IDS = 848
FEATURES = 8
"""Whether the word is on the other side as is, in lower case and as a stem; whether it is
capitalised, a number, a negation and unknown; and whether it is the "no answer" token."""


def open_vectors(folder: Path) -> NDArray[np.float16]:
    """The [words, width] table."""
    return index_tensors(folder / VECTORS)["vectors"].mapped()


def look_up(vectors: NDArray[np.float16], inputs: Inputs) -> Inputs:
    """The window, with vectors in place of its word ids."""
    found: dict[str, Any] = dict(inputs)
    for side in ("context", "question"):
        found[f"{side}_vectors"] = vectors[found.pop(f"{side}_words")].astype(np.float32)
    return found


def open_word_engine(folder: Path, precision: Precision, threads: int) -> OnnxEngine:
    """The folder's network. It has an int8 graph only if that was found to cost little."""
    if not (folder / GRAPH_FILES[precision]).is_file():
        precision = "float32"
    path, vectors = folder / GRAPH_FILES[precision], open_vectors(folder)
    try:
        graph = Graph(path.read_bytes())
        # The export leaves out whatever this network does not use.
        used = [wanted.name for wanted in open_session(graph, 1).get_inputs()]
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise damaged(path, error) from error

    def feed(inputs: Inputs) -> Inputs:
        found = look_up(vectors, inputs)
        return {name: found[name][None] for name in used}

    return OnnxEngine(graph, feed, precision=precision, threads=threads)
