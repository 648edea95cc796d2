"""What counts as a word, in scripts with spaces and in those without."""

import re
from itertools import islice

# Scripts in which a word may begin or end at any character. Korean has spaces, but writes
# particles onto the noun.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7ff"
    "\uf900-\ufaff\uff66-\uffdc\U00020000-\U000323af"
)
VISIBLE = re.compile(r"[^\s\ufeff]")
INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")

_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^\\s{UNSPACED}]{{1,100}}")


def has_more_words(text: str, count: int) -> bool:
    """Whether a text has more words than that. Two unspaced characters count as one."""
    return len(text) > count and next(islice(_WORD.finditer(text), count, None), None) is not None
