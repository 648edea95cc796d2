"""Where a run trains, in what arithmetic, and with which other processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import torch
from torch import distributed

from quoth.engine.cores import allowed_cores
from quoth.engine.fallback import usable_device
from quoth.training.heap import keep_freed_memory
from quoth.training.recipe import Recipe

NVIDIA_DEVICES = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # Linux; Windows' Linux subsystem


@dataclass(frozen=True, kw_only=True)
class Hardware:
    """One process's device, and its place among those that torchrun started."""

    device: torch.device
    half: torch.dtype | None
    tokens_per_pass: int
    rank: int = 0
    processes: int = 1

    def autocast(self) -> torch.autocast:
        """Mixed precision, if it is on."""
        return torch.autocast(self.device.type, self.half, enabled=self.half is not None)

    def sum(self, *values: float) -> list[float]:
        """Each value summed over the processes, all of which must call this."""
        if self.processes == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(tensor)
        return tensor.tolist()

    def wait_for_all(self) -> None:
        """Return once every process has come this far."""
        self.sum(0)

    def describe(self) -> str:
        """For the user."""
        place = str(self.device)
        if self.device.type == "cuda":
            place += f" ({torch.cuda.get_device_name(self.device)})"
        elif self.device.type == "cpu":
            place += f" ({torch.get_num_threads()} threads)"
        arithmetic = f"mixed {self.half}".replace("torch.", "") if self.half else "float32"
        team = f", {self.processes} processes" if self.processes > 1 else ""
        return f"device: {place}, {arithmetic}{team}"


@contextmanager
def set_up(recipe: Recipe) -> Iterator[Hardware]:
    """Choose the device and threads, and under torchrun join the other processes."""
    processes = int(os.environ.get("WORLD_SIZE", 1))
    name = _best_device(processes) if recipe.device == "auto" else recipe.device
    device = usable_device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
    tokens = recipe.tokens_per_pass
    if device.type == "cuda":
        torch.cuda.set_device(device)
        tokens *= max(1, torch.cuda.get_device_properties(device).total_memory // (4 << 30))
    threads_before = torch.get_num_threads()
    share = max(1, allowed_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    torch.set_num_threads(recipe.threads or min(share, threads_before if processes == 1 else share))
    keep_freed_memory()
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")  # the kernels of every shape
    if processes > 1:
        # The others wait while the first process evaluates.
        backend = "nccl" if device.type == "cuda" else "gloo"
        distributed.init_process_group(backend, timeout=timedelta(hours=3))
    try:
        yield Hardware(
            device=device,
            half=_half_type(recipe, device),
            tokens_per_pass=tokens,
            rank=distributed.get_rank() if processes > 1 else 0,
            processes=processes,
        )
    finally:
        torch.set_num_threads(threads_before)
        if processes > 1:
            distributed.destroy_process_group()


def unusable_gpu() -> str | None:
    """A note, if the machine has an NVIDIA GPU that this torch cannot use."""
    if torch.cuda.is_available() or not any(path.exists() for path in NVIDIA_DEVICES):
        return None
    return (
        f"this machine has a GPU, but torch {torch.__version__} cannot use it; "
        "docs/training.md shows how to install one that can"
    )


def _best_device(processes: int) -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if processes == 1 and torch.backends.mps.is_available() else "cpu"


def _half_type(recipe: Recipe, device: torch.device) -> torch.dtype | None:
    """Half precision pays only where the hardware has it. Emulated, it is many times slower."""
    if recipe.mixed_precision != "auto":
        return {"float16": torch.float16, "bfloat16": torch.bfloat16}.get(recipe.mixed_precision)
    if device.type == "cuda":
        generation, _ = torch.cuda.get_device_capability(device)
        return torch.bfloat16 if generation >= 8 else torch.float16 if generation == 7 else None
    info = Path("/proc/cpuinfo")
    if device.type == "cpu" and info.exists() and "avx512_bf16" in info.read_text():
        return torch.bfloat16
    return None
