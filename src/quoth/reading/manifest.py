"""quoth.json: what a model folder holds, and how it is to be read."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from quoth.engine.checkpoint import read_model_json
from quoth.engine.interface import Head, Precision
from quoth.errors import ModelError
from quoth.reading.calibration import Calibration
from quoth.reading.deciding import Decider
from quoth.reading.presets import PRESET_FOLDER
from quoth.reading.rules import Rule
from quoth.reading.windows import Windowing
from quoth.storage import atomic_file

MANIFEST = "quoth.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Member:
    """A model on the hub or, if `hub` is None, in the ensemble's own folder."""

    name: str
    hub: str | None = None
    revision: str | None = None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """The defaults describe a plain Hugging Face folder, which has no such file."""

    format_version: int = FORMAT_VERSION
    kind: Literal["transformer", "words", "ensemble"] = "transformer"
    head: Head = "linear"
    windowing: Windowing = field(default_factory=Windowing)
    precision: Precision = "int8"
    threshold: float = 0.5
    calibration: Calibration | None = None
    documents: Decider | None = None
    """The threshold and calibration for long texts."""
    members: tuple[Member, ...] = ()
    rule: Rule | None = None
    source: str | None = None
    """The hub name and revision that the weights were fetched from."""
    recipe: dict[str, Any] | None = None
    """The settings that the model was trained with."""

    @property
    def decider(self) -> Decider:
        """The threshold and the calibration."""
        return Decider(self.threshold, self.calibration, self.documents)

    def deciding_by(self, decider: Decider) -> "Manifest":
        """With that threshold and calibration."""
        return replace(self, **vars(decider))


def read_manifest(folder: Path) -> Manifest | None:
    """The folder's manifest, if it has one."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    stored = read_model_json(path)
    if (version := stored.get("format_version")) != FORMAT_VERSION:
        raise ModelError(
            f"{path} has format version {version!r}, and this quoth reads {FORMAT_VERSION}; "
            "upgrade quoth"
        )
    if folder.parent == PRESET_FOLDER:
        return _trusted(stored)
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Manifest).validate_python(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise ModelError(f"{path} is wrong at {place}: {fault['msg']}; correct it") from error


def _trusted(stored: dict[str, Any]) -> Manifest:
    """A preset's manifest, unchecked: pydantic would add a fifth to the time to a first answer."""
    calibration, rule, long = stored["calibration"], stored["rule"], stored.get("documents")
    parts: dict[str, Any] = {
        "windowing": Windowing(**stored["windowing"]),
        "calibration": calibration and Calibration(**calibration),
        "documents": long and Decider(long["threshold"], Calibration(**long["calibration"])),
        "members": tuple(Member(**member) for member in stored["members"]),
        "rule": rule and Rule(**rule),
    }
    return Manifest(**stored | parts)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write quoth.json."""
    with atomic_file(folder / MANIFEST) as file:
        file.write(json.dumps(asdict(manifest), indent=2).encode() + b"\n")
