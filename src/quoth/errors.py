"""What quoth raises and warns. Each message is one line: the cause, then the way out."""

from collections.abc import Iterator
from contextlib import contextmanager


class QuothError(ValueError):
    """A fault that the caller can put right."""


class InputError(QuothError):
    """A question, a context or an option cannot be used."""


class DataError(QuothError):
    """A file cannot be read or written."""


class LimitError(InputError, DataError):
    """A text or a file is larger than quoth takes."""


class ModelError(QuothError):
    """A model cannot be found, opened or run."""


class MissingExtraError(QuothError):
    """A feature needs packages that the core install leaves out."""


class QuothWarning(UserWarning):
    """The work went on, but not quite as asked."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into an error that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing): "
            f"run pip install '.[{extra}]' in quoth's source folder"
        ) from error


def first_line(error: BaseException) -> str:
    """Another library's message, cut to fit inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
