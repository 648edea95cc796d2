"""A run's output folder: what may be written there, and how the model takes its place in it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.engine.transformer import GRAPHS
from quoth.errors import DataError
from quoth.reading.copying import MODEL_FILES
from quoth.reading.manifest import MANIFEST
from quoth.reading.places import MEMBERS
from quoth.storage import naming_write_errors
from quoth.training.checkpoints import read_facts

# A resumed run may differ in these, since they do not change what is learnt.
MAY_CHANGE = ("device", "threads", "tokens_per_pass", "checkpoint_minutes", "description", "name")


@dataclass(frozen=True)
class RunFolder:
    """A run is unfinished for as long as its `checkpoint` folder is there."""

    path: Path

    @property
    def work(self) -> Path:
        """Holds everything that a finished model does not need."""
        return self.path / "checkpoint"

    @property
    def state(self) -> Path:
        """The last checkpoint."""
        return self.work / "state.safetensors"

    @property
    def best(self) -> Path:
        """The best weights so far."""
        return self.work / "best.safetensors"

    @property
    def _mark(self) -> Path:
        """Tells our checkpoint folder from a user's own of that name."""
        return self.work / "quoth-run"

    def check(self, *, resume: bool, overwrite: bool) -> None:
        """Refuse to harm what is there."""
        if resume and overwrite:
            raise DataError("both --resume and --overwrite were given; give one or the other")
        if self._mark.exists():
            if not (resume or overwrite) and self.state.exists():
                raise DataError(
                    f"{self.path} holds an unfinished run; continue it with --resume, "
                    "or start afresh with --overwrite"
                )
            if resume or overwrite or not (self.path / MANIFEST).exists():
                return
        if (self.path / MANIFEST).exists() and (self._mark.exists() or not self.work.exists()):
            if not overwrite:
                raise DataError(
                    f"{self.path} holds a finished model; name another folder, "
                    "or replace it with --overwrite"
                )
        elif self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise DataError(f"{self.path} holds other files; name a new or empty folder")

    def check_same_run(self, identity: dict[str, Any]) -> None:
        """A checkpoint continues only with the settings and data that it began with."""
        stored = read_facts(self.state)["identity"]
        for key, value in json.loads(json.dumps(identity)).items():
            if key not in MAY_CHANGE and stored.get(key) != value:
                was = "the data differs" if key == "data" else f"{key} was {stored.get(key)!r}"
                raise DataError(
                    f"cannot resume {self.path}: {was}; "
                    "run it as before, or start afresh with --overwrite"
                )

    def begin(self, *, afresh: bool) -> None:
        """Make the checkpoint folder, clear of whatever a killed run left half written."""
        with naming_write_errors(self.path):
            self.work.mkdir(parents=True, exist_ok=True)
            self._mark.touch()
            kept = [self._mark] if afresh else [self._mark, self.state, self.best]
            for item in self.work.iterdir():
                if item not in kept:
                    shutil.rmtree(item) if item.is_dir() else item.unlink()

    def finish(self, model: Path) -> None:
        """Move a finished model in. An older one stays usable until this moment."""
        with naming_write_errors(self.path):
            for name in MODEL_FILES:
                (self.path / name).unlink(missing_ok=True)
            for name in (GRAPHS, MEMBERS, ".finished"):
                shutil.rmtree(self.path / name, ignore_errors=True)
            # The weights go last: without its manifest, a folder could open and answer wrongly.
            for item in sorted(model.iterdir(), key=lambda item: item.suffix == ".safetensors"):
                item.replace(self.path / item.name)
            shutil.rmtree(self.work.rename(self.path / ".finished"))
