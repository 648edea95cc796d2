"""Refuses questions, contexts and options that cannot be used, before any work is done."""

import re
from numbers import Integral, Real

from quoth import limits
from quoth.documents.scripts import VISIBLE
from quoth.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_text(role: str, text: object) -> str:
    """The text itself, if it can be read."""
    if not isinstance(text, str):
        raise InputError(f"the {role} is {type(text).__name__}, not text; pass a string")
    (limits.QUESTION if role == "question" else limits.TEXT).check(len(text), f"the {role}")
    if not VISIBLE.search(text):
        raise InputError(f"the {role} is blank; pass some text")
    if broken := _SURROGATE.search(text):
        raise InputError(
            f"the {role} has a lone surrogate (U+{ord(broken[0]):X}) at character "
            f"{broken.start()}; remove it, or decode the text with its true encoding"
        )
    return text


def check_pair(pair: object) -> tuple[str, str]:
    """A question and its context."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"expected a (question, context) pair, but got {type(pair).__name__}")
    return check_text("question", pair[0]), check_text("context", pair[1])


def check_count(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """A whole number within bounds."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} must be at most {most}, not {value}")
    return int(value)


def check_probability(name: str, value: object) -> float:
    """A number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)
