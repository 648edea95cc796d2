"""The models that have a short name, each at a pinned revision."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HubModel:
    """A repository on the Hugging Face hub."""

    name: str
    revision: str | None = None


# By deepset, under CC BY 4.0.
TINYROBERTA = HubModel("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")

PRESETS = {"fast": TINYROBERTA}
DEFAULT_PRESET = "fast"
