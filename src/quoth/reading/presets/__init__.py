"""The models that have a short name. Each folder here holds a preset's fitted settings."""

from dataclasses import dataclass, field
from pathlib import Path

PRESET_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class HubModel:
    """A repository on the Hugging Face hub."""

    name: str
    revision: str | None = None
    settings: Path | None = field(default=None, compare=False)
    """A folder whose quoth.json is used in place of the repository's."""


Place = Path | HubModel

# Both by deepset, under CC BY 4.0.
TINYROBERTA = HubModel("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")
ROBERTA_BASE = HubModel("deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4")

PRESETS: dict[str, Place] = {
    "fast": HubModel(TINYROBERTA.name, TINYROBERTA.revision, PRESET_FOLDER / "fast"),
    "balanced": PRESET_FOLDER / "balanced",
    "best": PRESET_FOLDER / "best",
}
DEFAULT_PRESET = "fast"
