"""What the trainer needs of a network, and how a recipe's [network] table finds its file."""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

from pydantic import TypeAdapter, ValidationError
from torch import nn

import quoth.networks
from quoth.errors import InputError
from quoth.networks.layers import Batch
from quoth.reading.manifest import Manifest
from quoth.reading.tokens import Tokenizer
from quoth.training.recipe import Recipe, unknown_setting, wrong_setting


class Learner(Protocol):
    """A network with all that goes with it: word-level, or a transformer."""

    network: nn.Module
    manifest: Manifest
    """Its kind, head, usual windows and, under `recipe`, its full [network] table."""
    longest_window: int | None

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer that its saved folder will have."""

    def feed(self, batch: Batch) -> Batch:
        """The batch as the network takes it."""

    def save(self, folder: Path) -> None:
        """Write all that is needed to answer in float32, but for the manifest."""

    def add_int8(self, folder: Path) -> None:
        """Add an int8 graph to a saved folder, if it can have one."""


def built_in_networks() -> list[str]:
    """The files in `quoth/networks`, but for the layers that they share."""
    files = pkgutil.iter_modules(quoth.networks.__path__)
    return [file.name for file in files if file.name != "layers"]


def network_module(kind: object) -> ModuleType:
    """One of ours by name, or the user's own by the path of its file."""
    if kind in built_in_networks():
        return importlib.import_module(f"quoth.networks.{kind}")
    path = Path(str(kind))
    spec = importlib.util.spec_from_file_location(f"quoth_network_{path.stem}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise InputError(
            f"there is no network {kind!r}; set network.kind to "
            f"{', '.join(built_in_networks())} or a .py file"
        )
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, "Config") or not hasattr(module, "Network"):
        raise InputError(f"{path} must define Config and Network; see docs/models.md")
    return module


def network_config(module: ModuleType, table: Mapping[str, Any]) -> Any:
    """The module's `Config`, from a [network] table."""
    known = [field.name for field in fields(module.Config)]
    settings = {key: value for key, value in table.items() if key != "kind"}
    for key, value in settings.items():
        if key not in known:
            raise unknown_setting(key, [*known, *Recipe.model_fields])
        if isinstance(value, int | float) and value < 0:
            raise InputError(f"{key} cannot be {value}: it is negative")
    try:
        return TypeAdapter(module.Config).validate_python(settings)
    except ValidationError as error:
        raise wrong_setting(error) from error
