"""quoth answers a question by quoting your text, or says that the text has no answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from quoth.errors import (
    DataError,
    InputError,
    MissingExtraError,
    ModelError,
    QuothError,
    QuothWarning,
)

if TYPE_CHECKING:
    from quoth.evaluation.calibrating import calibrate
    from quoth.evaluation.ensembling import ensemble
    from quoth.reading.answer import Answer
    from quoth.reading.loading import load
    from quoth.reading.pipeline import pipeline
    from quoth.reading.reader import Reader
    from quoth.training.api import train

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "DataError",
    "InputError",
    "MissingExtraError",
    "ModelError",
    "QuothError",
    "QuothWarning",
    "Reader",
    "calibrate",
    "ensemble",
    "load",
    "pipeline",
    "train",
]

_LAZY = {
    "Answer": "quoth.reading.answer",
    "Reader": "quoth.reading.reader",
    "calibrate": "quoth.evaluation.calibrating",
    "ensemble": "quoth.evaluation.ensembling",
    "load": "quoth.reading.loading",
    "pipeline": "quoth.reading.pipeline",
    "train": "quoth.training.api",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'quoth' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
