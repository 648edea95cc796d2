"""A Hugging Face folder's configuration and safetensors, mapped into memory rather than read."""

import hashlib
import json
import math
import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from quoth.engine.interface import Floats
from quoth.errors import ModelError, first_line

WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
PICKLES = ("*.bin", "*.pt", "*.pth", "*.ckpt")

# numpy has no bfloat16, so those numbers are carried as their bits.
_STORED_AS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_SAMPLES_PER_TENSOR = 16
_SAMPLE_BYTES = 4096


@dataclass(frozen=True)
class Tensor:
    """Where one tensor lies on disk."""

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: str

    def mapped(self) -> NDArray[Any]:
        """The stored numbers. Only the pages that are touched take memory."""
        return np.asarray(np.memmap(self.path, self.dtype, "r", self.offset, self.shape))

    def row_reader(self) -> Callable[[NDArray[Any]], NDArray[Any]]:
        """Fetches rows by number. Mapped, the whole table would in time count as our memory."""
        if not hasattr(os, "pread"):  # Windows
            return self.mapped().__getitem__
        size = self.shape[1] * np.dtype(self.dtype).itemsize
        descriptor = os.open(self.path, os.O_RDONLY)

        def rows(numbers: NDArray[Any]) -> NDArray[Any]:
            wanted, places = np.unique(numbers, return_inverse=True)
            if wanted[-1] >= self.shape[0]:
                raise ModelError(f"{self.path} has no token {wanted[-1]}; use its own tokenizer")
            raw = b"".join(
                os.pread(descriptor, size, self.offset + size * n) for n in wanted.tolist()
            )
            return np.frombuffer(raw, self.dtype).reshape(len(wanted), -1)[places]

        weakref.finalize(rows, os.close, descriptor)
        return rows

    def read(self) -> Floats:
        """The whole tensor in float32."""
        return as_float32(self.mapped())


@dataclass(frozen=True)
class Checkpoint:
    """The configuration and the floating-point tensors of a model folder."""

    folder: Path
    config: dict[str, Any]
    tensors: dict[str, Tensor]

    def fingerprint(self) -> str:
        """Names these weights wherever they are copied, from blocks spread over every tensor.

        Hashing all the bytes would take longer than the rest of start-up.
        """
        digest = hashlib.sha256(json.dumps(self.config, sort_keys=True).encode())
        for name, tensor in sorted(self.tensors.items()):
            digest.update(f"{name}{tensor.shape}{tensor.dtype}".encode())
            size = math.prod(tensor.shape) * np.dtype(tensor.dtype).itemsize
            with tensor.path.open("rb", buffering=0) as file:
                for at in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES_PER_TENSOR)):
                    file.seek(tensor.offset + at)
                    digest.update(file.read(min(_SAMPLE_BYTES, size - at)))
        return digest.hexdigest()[:32]


def as_float32(stored: NDArray[Any]) -> Floats:
    """Widen numbers as `Tensor.mapped` gives them."""
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32, copy=False)


def open_checkpoint(folder: Path) -> Checkpoint:
    """Index a folder's weights, whole or in shards."""
    config = read_model_json(folder / "config.json")
    files = weight_files(folder)
    if not files and any(any(folder.glob(pattern)) for pattern in PICKLES):
        raise only_pickled(str(folder))
    if not files:
        raise ModelError(f"{folder} has no {WEIGHTS}; name a folder that holds a saved model")
    tensors = {name: tensor for file in files for name, tensor in index_tensors(file).items()}
    return Checkpoint(folder, config, tensors)


def weight_files(folder: Path) -> list[Path]:
    """The safetensors files that make up the model."""
    if (folder / WEIGHTS).is_file():
        return [folder / WEIGHTS]
    if (folder / SHARD_INDEX).is_file():
        shards = read_model_json(folder / SHARD_INDEX).get("weight_map", {}).values()
        return [folder / Path(name).name for name in sorted(set(shards))]
    return []


def only_pickled(model: str) -> ModelError:
    """The refusal to load weights that could run code."""
    return ModelError(
        f"{model} has only pickled weights, which quoth never loads; "
        "save them as safetensors with transformers' save_pretrained"
    )


def read_model_json(path: Path) -> dict[str, Any]:
    """One of a model's JSON files."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise ModelError(
            f"{path.parent} has no {path.name}; name a folder that holds a saved model"
        ) from None
    except (OSError, ValueError) as error:
        raise damaged(path, error) from error
    if not isinstance(content, dict):
        raise damaged(path, ValueError("it is not a JSON object"))
    return content


def damaged(path: Path, error: Exception) -> ModelError:
    """The error for a model's file that is there but cannot be used."""
    return ModelError(f"cannot read {path} ({first_line(error)}); fetch or copy the model again")


def index_tensors(path: Path) -> dict[str, Tensor]:
    """Find the floating-point tensors in one safetensors file."""
    try:
        with safe_open(path, "numpy"):  # checks the header against the file's size
            pass
    except (SafetensorError, OSError) as error:
        raise damaged(path, error) from error
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    header.pop("__metadata__", None)
    return {
        name: Tensor(
            path,
            data_start + entry["data_offsets"][0],
            tuple(entry["shape"]),
            _STORED_AS[entry["dtype"]],
        )
        for name, entry in header.items()
        if entry["dtype"] in _STORED_AS
    }
