"""Writes the network as a model folder, and checks that the folder answers as the network does."""

import shutil
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
from safetensors import SafetensorError

from quoth.data.example import Example
from quoth.engine.interface import Precision
from quoth.engine.transformer import GRAPHS
from quoth.engine.words import GRAPH_FILES
from quoth.errors import ModelError, QuothError, QuothWarning, first_line
from quoth.evaluation.answering import pairs_of
from quoth.evaluation.reliability import raw_scores
from quoth.reading.deciding import RAW
from quoth.reading.loading import Runtime, open_reader
from quoth.reading.manifest import Manifest, write_manifest
from quoth.reading.model import Model
from quoth.reading.spans import Reading
from quoth.storage import naming_write_errors
from quoth.training.heap import return_freed_memory
from quoth.training.learner import Learner
from quoth.training.scoring import Judge, Judgement

WINDOWS_COMPARED = 6
# A GPU's float32 is not exactly a CPU's.
MOST_LOGIT_ERROR = 0.05
# int8 is kept if it loses no more F1 than this, or than one question's worth.
MOST_F1_LOST = 0.5
LEAST_SAME = 0.95


@dataclass(frozen=True)
class Exporter:
    """Knows what to write, and what to compare it with."""

    learner: Learner
    manifest: Manifest
    judge: Judge
    threads: int | None

    def write(self, folder: Path) -> None:
        """Save the float32 model, and compare its logits with the network's."""
        return_freed_memory()
        with naming_write_errors(folder):
            folder.mkdir()
            try:
                self.learner.save(folder)
                write_manifest(folder, replace(self.manifest, precision="float32"))
                model = self._open(folder, "float32")
                items = self.judge.items[:: len(self.judge.items) // WINDOWS_COMPARED + 1]
                exported = [model.logits(item.window) for item in items]
            except (OSError, QuothError):
                raise
            except SafetensorError as error:
                raise OSError(first_line(error)) from error
            except Exception as error:  # the exporter and the runtime have many kinds of their own
                raise ModelError(f"this network cannot be exported: {first_line(error)}") from error
        wanted = np.concatenate(self.judge.logits(items)[0])
        if not np.allclose(np.concatenate(exported), wanted, rtol=0.01, atol=MOST_LOGIT_ERROR):
            raise ModelError(
                "the exported network gives other logits than the trained one; "
                "check that it ignores padding, and does not branch on its input's values"
            )

    def choose_precision(
        self, folder: Path, dev: Sequence[Example], trained: Judgement, note: Callable[[str], None]
    ) -> tuple[Precision, list[Reading]]:
        """Keep int8 if it costs little. Return the folder's readings of all of `dev`.

        `dev` begins with the questions that `trained` was scored on.
        """
        return_freed_memory()
        readings = self._read_in_int8(folder, dev, note)
        if readings is not None:
            count = len(trained.readings)
            lost = trained.scores["f1"] - raw_scores(dev[:count], readings[:count])["f1"]
            pairs = zip(trained.readings, readings, strict=False)
            same = sum(RAW.decide(a).text == RAW.decide(b).text for a, b in pairs) / count
            keep = lost <= max(MOST_F1_LOST, 100 / count) and same >= LEAST_SAME
            note(
                f"int8 gives the trained network's answer on {same:.1%} of {count} dev questions, "
                f"and changes F1 by {-lost:+.2f}: {'kept' if keep else 'using float32'}"
            )
            if keep:
                return "int8", readings
        (folder / GRAPH_FILES["int8"]).unlink(missing_ok=True)
        shutil.rmtree(folder / GRAPHS, ignore_errors=True)
        return "float32", list(self._open(folder, "float32").read(pairs_of(dev)))

    def _read_in_int8(
        self, folder: Path, dev: Sequence[Example], note: Callable[[str], None]
    ) -> list[Reading] | None:
        try:
            self.learner.add_int8(folder)
            model = self._open(folder, "int8")
            return list(model.read(pairs_of(dev))) if model.precision == "int8" else None
        except Exception as error:  # whatever goes wrong here must not cost the finished run
            note(f"int8 failed ({first_line(error)}): using float32")
            return None

    def _open(self, folder: Path, precision: Precision) -> Model:
        return_freed_memory()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", QuothWarning)  # a failed probe shows as float32
            runtime = Runtime(precision=precision, threads=self.threads, cache=False)
            return cast(Model, open_reader(folder, runtime).model)
