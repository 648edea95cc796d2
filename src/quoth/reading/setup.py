"""Which reader, and how it is asked: plain values that a job can store or send to a worker."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from quoth.engine.interface import Precision
from quoth.reading.loading import load
from quoth.reading.places import local_folder, locate, member_places, stored_manifest
from quoth.reading.presets import Place
from quoth.reading.reader import Reader


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The arguments of `quoth.load`, and those of `Reader.ask`."""

    model: str | None = None
    precision: Precision | None = None
    threads: int | None = None
    device: str = "cpu"
    window: int | None = None
    overlap: int | None = None
    max_answer_tokens: int | None = None
    raw: bool = False
    threshold: float | None = None
    always_answer: bool = False
    read_all: bool = False

    def open(self) -> Reader:
        """Load the reader."""
        settings = asdict(self)
        asking = {key: settings.pop(key) for key in ("threshold", "always_answer", "read_all")}
        return load(**settings).asking(**asking)

    def identity(self) -> dict[str, Any]:
        """All that decides the answers. The model counts by its content, and not by its name."""
        settings = asdict(self) | {"model": _fingerprint(locate(self.model))}
        return {key: value for key, value in settings.items() if key != "threads"}


def _fingerprint(place: Place) -> str:
    from quoth.reading.copying import model_files

    folder = local_folder(place)
    manifest = stored_manifest(place, folder)
    parts = [repr(manifest)]
    if manifest is not None and manifest.members:
        parts += map(_fingerprint, member_places(folder, manifest.members))
    elif isinstance(place, Path):
        for path in model_files(folder):
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    else:
        parts.append(folder.name)  # the hub's revision
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
