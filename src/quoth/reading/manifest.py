"""quoth.json: what a model folder holds, and how it is to be read."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from quoth.engine.checkpoint import read_model_json
from quoth.engine.interface import Head, Precision
from quoth.errors import ModelError
from quoth.reading.windows import Windowing
from quoth.storage import atomic_file

MANIFEST = "quoth.json"
FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The defaults describe a plain Hugging Face folder, which has no such file."""

    format_version: int = FORMAT_VERSION
    kind: Literal["transformer", "words"] = "transformer"
    head: Head = "linear"
    windowing: Windowing = field(default_factory=Windowing)
    precision: Precision = "int8"
    threshold: float = 0.5
    source: str | None = None
    """The hub name and revision that the weights were fetched from."""
    recipe: dict[str, Any] | None = None
    """The settings that the model was trained with."""


def read_manifest(folder: Path) -> Manifest | None:
    """The folder's manifest, if it has one."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    from pydantic import TypeAdapter, ValidationError

    stored = read_model_json(path)
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise ModelError(
            f"{path} has format version {version!r}, and this quoth reads {FORMAT_VERSION}; "
            "upgrade quoth"
        )
    try:
        return TypeAdapter(Manifest).validate_python(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise ModelError(f"{path} is wrong at {place}: {fault['msg']}; correct it") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write quoth.json."""
    with atomic_file(folder / MANIFEST) as file:
        file.write(json.dumps(asdict(manifest), indent=2).encode() + b"\n")
