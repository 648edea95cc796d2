"""quoth answers a question by quoting your text, or says that the text has no answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from quoth.errors import (
    DataError,
    InputError,
    LimitError,
    MissingExtraError,
    ModelError,
    QuothError,
    QuothWarning,
)

if TYPE_CHECKING:
    from quoth.documents.collection import Documents, read_documents
    from quoth.evaluation.calibrating import calibrate
    from quoth.evaluation.ensembling import ensemble
    from quoth.reading.answer import Answer
    from quoth.reading.finding import DocumentAnswer
    from quoth.reading.loading import load
    from quoth.reading.pipeline import pipeline
    from quoth.reading.reader import Reader
    from quoth.training.api import train

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "DataError",
    "DocumentAnswer",
    "Documents",
    "InputError",
    "LimitError",
    "MissingExtraError",
    "ModelError",
    "QuothError",
    "QuothWarning",
    "Reader",
    "calibrate",
    "ensemble",
    "load",
    "pipeline",
    "read_documents",
    "train",
]

_LAZY = {
    "Answer": "quoth.reading.answer",
    "DocumentAnswer": "quoth.reading.finding",
    "Documents": "quoth.documents.collection",
    "Reader": "quoth.reading.reader",
    "calibrate": "quoth.evaluation.calibrating",
    "ensemble": "quoth.evaluation.ensembling",
    "load": "quoth.reading.loading",
    "pipeline": "quoth.reading.pipeline",
    "read_documents": "quoth.documents.collection",
    "train": "quoth.training.api",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'quoth' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
