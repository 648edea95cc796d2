"""Saves and restores a run: each file whole or not at all, and nothing pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from quoth.errors import DataError, first_line
from quoth.storage import atomic_path

CHECKPOINT_VERSION = 1


def save_tensors(
    path: Path, tensors: Mapping[str, Tensor], facts: Mapping[str, Any] | None = None
) -> None:
    """Write tensors, with some JSON beside them."""
    metadata = {"quoth": json.dumps({"format_version": CHECKPOINT_VERSION, **(facts or {})})}
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with atomic_path(path) as draft:
        mode = draft.stat().st_mode
        try:
            save_file(plain, draft, metadata)
        except SafetensorError as error:
            raise OSError(first_line(error)) from error
        draft.chmod(mode)  # safetensors makes its files private


def read_facts(path: Path) -> dict[str, Any]:
    """The JSON that was saved with the tensors."""
    try:
        with safe_open(path, "pt") as file:
            facts: dict[str, Any] = json.loads(file.metadata()["quoth"])
    except (SafetensorError, OSError) as error:
        raise DataError(
            f"cannot read {path} ({first_line(error)}); start afresh with --overwrite"
        ) from error
    if facts.pop("format_version") != CHECKPOINT_VERSION:
        raise DataError(f"{path} was written by a later quoth; upgrade quoth")
    return facts


@torch.no_grad()
def load_into(path: Path, tensors: Mapping[str, Tensor]) -> None:
    """Overwrite each tensor with the stored one of its name."""
    with safe_open(path, "pt") as file:
        for name, tensor in tensors.items():
            tensor.copy_(file.get_tensor(name))


def changing_tensors(network: nn.Module) -> dict[str, Tensor]:
    """All that training can alter. Frozen weights come from the starting model again."""
    trained = {f"weights/{n}": p for n, p in network.named_parameters() if p.requires_grad}
    return {**trained, **{f"weights/{name}": b for name, b in network.named_buffers()}}


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    """Its moments and step counts."""
    state = optimizer.state_dict()["state"]
    return {f"optimizer/{n}/{key}": value for n, own in state.items() for key, value in own.items()}


def load_optimizer(path: Path, optimizer: torch.optim.Optimizer) -> None:
    """The reverse of `optimizer_tensors`."""
    state: dict[int, dict[str, Tensor]] = {}
    with safe_open(path, "pt") as file:
        for name in file.keys():  # noqa: SIM118 (it is not a dict)
            if name.startswith("optimizer/"):
                _, number, key = name.split("/")
                state.setdefault(int(number), {})[key] = file.get_tensor(name).clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
