"""Hides Markdown's markup from the model, and leaves every character of the text in its place."""

import re

_LINK = re.compile(
    r"(!?\[)([^\[\]]{1,500})(\]\((?:[^()\s]|\([^()\s]*\)){0,2000}+(?: \"[^\"\n]*\")?\))"
)
_MARKS = re.compile(r"\*\*+|`+|(?<!\w)__(?=\w)|(?<=[^\W_])__(?!\w)")


def blank_markup(text: str) -> str:
    """The text with spaces for link targets and for the marks of bold type and code."""
    text = _LINK.sub(lambda link: " " * len(link[1]) + link[2] + " " * len(link[3]), text)
    return _MARKS.sub(lambda mark: " " * len(mark[0]), text)
