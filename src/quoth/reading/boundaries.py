"""Moves the ends of a span out of whitespace and out of the middle of words."""

import re
import unicodedata

from quoth.documents.scripts import INSIDE_NUMBER, UNSPACED

# A longer run of letters, such as base64, is no word, and an answer is not widened over it.
LONGEST_WORD = 100

_UNSPACED = re.compile(f"[{UNSPACED}]")
# With the combining marks, these belong to the character before them: joiners, soft hyphens,
# the later parts of a decomposed Korean syllable, skin tones and the tags of flags.
_ATTACHED = re.compile(
    "[\u00ad\u200c\u200d\u1160-\u11ff\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"
)


def start_of(text: str, at: int, *, whole_words: bool = True) -> int:
    """Where an answer starts if its first token starts at `at`."""
    while at < len(text) and _is_space(text[at]):
        at += 1
    if not whole_words:
        return at
    places = range(at, max(-1, at - LONGEST_WORD), -1)
    return next((place for place in places if not _splits_word(text, place)), at)


def end_of(text: str, at: int, *, whole_words: bool = True) -> int:
    """Where an answer ends if its last token ends at `at`."""
    while at > 0 and _is_space(text[at - 1]):
        at -= 1
    if not whole_words:
        return at
    places = range(at, at + LONGEST_WORD)
    return next((place for place in places if not _splits_word(text, place)), at)


def _splits_word(text: str, at: int) -> bool:
    if at <= 0 or at >= len(text) or _is_space(text[at - 1]) or _is_space(text[at]):
        return False
    if _is_attached(text[at]) or text[at - 1] == "\u200d" or INSIDE_NUMBER.match(text, at):
        return True
    base = at - 1
    while base > max(0, at - LONGEST_WORD) and _is_attached(text[base]):
        base -= 1
    return _is_in_spaced_word(text[base]) and _is_in_spaced_word(text[at])


def _is_space(character: str) -> bool:
    return character.isspace() or character == "\ufeff"


def _is_attached(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or bool(_ATTACHED.match(character))


def _is_in_spaced_word(character: str) -> bool:
    return character.isalnum() and not _UNSPACED.match(character)
