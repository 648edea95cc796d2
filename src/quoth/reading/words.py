"""Whole words with their characters, for BiDAF and QANet."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from quoth.documents.scripts import UNSPACED
from quoth.engine.checkpoint import damaged
from quoth.engine.interface import Inputs
from quoth.engine.words import CHARACTER_IDS, CHARACTERS_PER_WORD
from quoth.reading.tokens import Ids, Tokens

VOCABULARY = "words.txt"

_LETTER = rf"(?:(?![{UNSPACED}])[^\W_]|[\u0300-\u036f])"
_CLITIC = rf"(?:n['\u2019]t|['\u2019](?:s|re|ve|ll|d|m))(?!{_LETTER})"
# The splits that GloVe's own text had: "did n't", "Ada 's", "U.S.", "1,250.5", "well - known".
_TOKEN = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|\d+(?:[.,]\d+)+|(?<={_LETTER}){_CLITIC}"
    rf"|(?:(?!{_CLITIC}){_LETTER})+|{_LETTER}+|[^\s\ufeff]"
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ie[sd]|e[dsr]|ers|ly|al|[sey])$")
_NEGATIONS = frozenset(["not", "n't", "no", "never", "without", "nor", "none", "cannot"])
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_OWN_IDS = 0x250  # Latin letters have an id each; other characters share the rest

# A token is a row: its id, three spellings to match by, four flags, then its characters.
_WORD, _SPELLINGS, _FLAGS, _CHARACTERS = 0, slice(1, 4), slice(4, 8), slice(8, None)
_ROW = 8 + CHARACTERS_PER_WORD
_NO_ANSWER = np.zeros((1, _ROW), np.int32)


def words_in(text: str) -> Iterator[str]:
    """The text's words, as they are looked up."""
    return (_plain(word) for word in _TOKEN.findall(text))


def spellings(word: str) -> tuple[str, ...]:
    """The forms under which a word's vector is sought, in order."""
    return word, word.lower(), word.capitalize(), word.upper()


class WordTokenizer:
    """Id 0 is any word outside the vocabulary, and has a vector of zeros."""

    verbatim = False

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {word: number for number, word in enumerate(vocabulary, start=1)}

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Read a model folder's vocabulary."""
        try:
            return cls((folder / VOCABULARY).read_text(encoding="utf-8").split("\n"))
        except (OSError, ValueError) as error:
            raise damaged(folder / VOCABULARY, error) from error

    def save(self, folder: Path) -> None:
        """Write the vocabulary, a word a line."""
        (folder / VOCABULARY).write_text("\n".join(self._ids), encoding="utf-8")

    @property
    def size(self) -> int:
        """How many ids it can give."""
        return len(self._ids) + 1

    def split(self, text: str) -> Tokens:
        """The text's words."""
        matches = list(_TOKEN.finditer(text))
        rows = {word: self._row(_plain(word)) for word in {match[0] for match in matches}}
        ids = np.array([rows[match[0]] for match in matches], np.int32).reshape(-1, _ROW)
        return Tokens(ids, np.array([match.span() for match in matches], np.int64).reshape(-1, 2))

    def overhead(self, question_tokens: int) -> int:
        """The question is a separate input, so the whole window is context."""
        return 0

    def pack(self, question: Ids, context: Ids) -> Inputs:
        """Words, characters and features of each side. A leading token stands for "no answer"."""
        context = np.concatenate([_NO_ANSWER, context])
        question = question if len(question) else _NO_ANSWER
        same = context[:, None, _SPELLINGS] == question[None, :, _SPELLINGS]
        inputs: Inputs = {}
        for side, rows, matched in (
            ("context", context, same.any(axis=1)),
            ("question", question, same.any(axis=0)),
        ):
            is_word = rows[:, _CHARACTERS][:, :1] > 0
            features = np.concatenate([matched, rows[:, _FLAGS], ~is_word], axis=1)
            inputs[f"{side}_words"] = rows[:, _WORD].astype(np.int64)
            inputs[f"{side}_characters"] = rows[:, _CHARACTERS].astype(np.int64)
            inputs[f"{side}_features"] = features.astype(np.float32)
        return inputs

    def slots(self, question_tokens: int, context_tokens: int) -> NDArray[np.int64]:
        """The network's output is "no answer", then the context."""
        return np.arange(context_tokens + 1)

    def _row(self, word: str) -> list[int]:
        number = next((self._ids[form] for form in spellings(word) if form in self._ids), 0)
        lower = word.lower()
        forms = [zlib.crc32(f.encode()) >> 1 for f in (word, lower, _SUFFIX.sub("", lower))]
        flags = [word[0].isupper(), word[0].isdigit(), lower in _NEGATIONS, number == 0]
        characters = [
            code + 1 if code < _OWN_IDS else _OWN_IDS + 1 + code % (CHARACTER_IDS - _OWN_IDS - 1)
            for code in map(ord, word[:CHARACTERS_PER_WORD])
        ]
        padding = [0] * (CHARACTERS_PER_WORD - len(characters))
        return [number, *forms, *flags, *characters, *padding]


def _plain(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFC", word).translate(_PLAIN_QUOTES)
