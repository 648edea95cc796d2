"""Puts a file's questions to a reader."""

from collections.abc import Iterator, Sequence

from quoth.data.example import Example
from quoth.errors import DataError, InputError
from quoth.reading.checks import check_pair


def pairs_of(examples: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """The questions and contexts, all checked first so that a long run cannot fail at its end."""
    for example in examples:
        try:
            check_pair((example.question, example.context))
        except InputError as error:
            raise DataError(f"question {example.id!r}: {error}") from None
    return ((example.question, example.context) for example in examples)
