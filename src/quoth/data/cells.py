"""Undoes what a spreadsheet does to text, and keeps it from taking text for a formula."""

import calendar
import math
import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_PLAIN_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?")
_NUMBER = re.compile(
    r"(?<![\w.,])(?P<sign>[-\u2212])?(?P<currency>[$\u00a3\u00a5\u20ac] ?)?"
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,9}(?:\.\d{1,20})?|\d{1,30}(?:\.\d{1,20})?)"
    r"(?![.,]?\d)(?P<percent> ?%)?"
)


class Money(float):
    """A number whose cell shows a currency."""


def defuse(text: str) -> str:
    """With a leading apostrophe, if a spreadsheet would otherwise run it."""
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def restore(text: str) -> str:
    """The inverse of `defuse`."""
    return text[1:] if text.startswith("'") and defuse(text[1:]) == text else text


def cell_text(value: Any) -> str:
    """A value of any type as text. 1987.0 is "1987"."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def as_written(value: Any, context: str) -> str:
    """An answer that was stored as a number or a date, as its context spells it.

    Typed into a cell, "15%" becomes 0.15 and "3 March 2020" a day. That is no quotation any more.
    """
    if isinstance(value, bool | date | time):
        found = re.search(rf"(?<!\w)(?:{_spellings(value)})(?!\w)", context, re.IGNORECASE)
        return found[0] if found else cell_text(value)
    if isinstance(value, int | float | Decimal) and -1e30 < value < 1e30:
        spelt = [text for match in _NUMBER.finditer(context) if (text := _if_equal(match, value))]
        is_plain = not isinstance(value, Money) and cell_text(value) in spelt
        return spelt[0] if spelt and not is_plain else cell_text(value)
    return cell_text(value)


def _if_equal(match: re.Match[str], value: Any) -> str | None:
    number = float(match["digits"].replace(",", "")) * (-1 if match["sign"] else 1)
    if match["percent"] and number and math.isclose(number / 100, value, rel_tol=1e-14):
        return match[0]
    if math.isclose(number, value, rel_tol=1e-14):
        with_prefix = isinstance(value, Money) or match["sign"]
        return match.string[match.start(0 if with_prefix else "digits") : match.end("digits")]
    return None


def _spellings(value: bool | date | time) -> str:
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, time):
        half = rf"{value.hour % 12 or 12}(?:[:.]{value:%M}){'' if value.minute else '?'}"
        return rf"{half} ?{'ap'[value.hour // 12]}\.?m|0?{value.hour}[:.]{value:%M}(?::{value:%S})?"
    name, year = calendar.month_name[value.month], f"(?:{value.year}|{value:%y})"
    month, day = rf"(?:{name}|{name[:4]}\.?|{name[:3]}\.?)", f"0?{value.day}(?:st|nd|rd|th)?"
    in_words = rf"(?:{month}\s+{day}|{day}(?:\s+of\s+|\s+|-){month})"
    in_digits = rf"(?:0?{value.month}[-/.]0?{value.day}|0?{value.day}[-/.]0?{value.month})"
    whole = [
        rf"{in_words}(?:,?\s+|-){year}",
        rf"{in_digits}[-/.]{year}",
        f"{value:%Y[-/.]%m[-/.]%d}",
    ]
    # A spreadsheet fills in the first of the month, or the year in which the date was typed.
    whole += [rf"(?<!\d\s){month},?\s+{value.year}"] if value.day == 1 else []
    return "|".join([*whole, rf"{in_words}(?!,?\s+\d{{4}})"])
