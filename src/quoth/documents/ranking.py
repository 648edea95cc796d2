"""Ranks passages for a question by BM25.

Nothing is indexed beforehand. Each of a question's terms is looked up in the text itself, which
takes a few milliseconds for 1,000 pages, and is then remembered. So the first answer does not
wait for an index, and text without spaces needs no word splitter.
"""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from quoth.documents.scripts import UNSPACED

SATURATION, LENGTH_EFFECT = 0.9, 0.6  # BM25's k1 and b
# What a match counts for: of a word's stem, of the word itself, and of two words in a row. A stem
# counts again in the passage's densest stretch. Fitted on SQuAD's training articles, so that a
# difference of scores is about the log-odds of one passage against another.
STEM, WORD, PAIR, DENSEST = 0.45, 0.5, 0.4, 0.55
STRETCH = 80  # characters; two neighbouring ones are taken together
MOST_TERMS = 64
TERMS_REMEMBERED = 2048
# A word stands for all that begin as it does, which serves as a stemmer in most languages.
SHORTEST_STEM, LONGEST_STEM = 4, 6

# Question words are rare in a text, and would otherwise weigh the most.
_EMPTY_WORDS = re.compile(
    "a|an|the|of|in|on|at|to|for|from|by|with|as|about|into|and|or|but|if|than|then|so|not|no|"
    "is|are|was|were|be|been|being|am|do|does|did|has|have|had|s|t|"
    "can|could|would|should|will|shall|may|might|must|"
    "i|me|my|we|our|you|your|he|him|his|she|her|it|its|they|them|their|this|that|these|those|"
    "there|what|which|who|whom|whose|when|where|why|how|many|much"
)
_ENDINGS = "ies|ied|ing|ed|es|(?<!s)s|e|y"
_ENDING = re.compile(f"(?<=[a-z]{{3}})(?:{_ENDINGS})$")
# Accents, soft hyphens and zero-width spaces: the same word is saved with and without them.
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b]")
# \w lacks the vowel signs of the Indic scripts.
_LETTER = f"(?:(?![{UNSPACED}])[^\\W_]|[\u0900-\u0963\u0966-\u0dff])"
_RUN = re.compile(f"([{UNSPACED}]+)|({_LETTER}+)")
_IN_WORD = "[0-9a-z\u00df-\u0963]"
_WORD_ENDS = f"(?!{_IN_WORD})"

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Ranking:
    """Passages by their numbers, best first, with their scores."""

    order: list[int]
    scores: list[float]
    strength: float
    """The share of the question's weight that the best passage has words for."""


class Ranker:
    """Any number of threads may share one."""

    def __init__(self, passages: Iterable[str]) -> None:
        folded = [_fold(passage) for passage in passages]
        lengths = np.array([len(passage) + 1 for passage in folded])
        self._damping = SATURATION * (1 - LENGTH_EFFECT * (1 - lengths / lengths.mean()))
        # Each passage is padded to whole stretches, with one to spare before the next begins.
        stretches = lengths // STRETCH + 2
        self._firsts = stretches.cumsum() - stretches
        self._passage_of = np.repeat(np.arange(len(folded)), stretches)
        padded = map(str.ljust, folded, (stretches * STRETCH).tolist())
        self._find = lru_cache(TERMS_REMEMBERED)(partial(_find, "".join(padded)))

    def rank(self, question: str, most: int) -> Ranking:
        """The best `most` passages. Equals stay in the order of the text."""
        stems, others = _terms(question)
        scores, matched = np.zeros((2, len(self._firsts)))
        density, rarities = np.zeros(len(self._passage_of)), []
        for pattern, weight in (dict.fromkeys(stems, 0.0) | others).items():
            found = self._find(pattern)
            having, counts = np.unique(self._passage_of[found], return_counts=True)
            rarity = math.log(1 + (len(scores) - len(having) + 0.5) / (len(having) + 0.5))
            if pattern in stems:
                weight += STEM
                rarities.append(rarity)
                matched[having] += rarity
                density[np.concatenate([found, found + 1])] += rarity
            bm25 = rarity * counts * (SATURATION + 1) / (counts + self._damping[having])
            scores[having] += weight * bm25
        scores += DENSEST * np.maximum.reduceat(density, self._firsts)
        order = np.argsort(-scores, kind="stable")[:most]
        strength = float(matched[order[0]] / sum(rarities)) if rarities else 0.0
        return Ranking(order.tolist(), scores[order].tolist(), strength)


def _terms(question: str) -> tuple[list[str], dict[str, float]]:
    """The patterns of a question's stems, and the weighted ones of its words and pairs of words.

    In unspaced text, each two neighbouring characters are both a stem and a word.
    """
    runs = _RUN.findall(_fold(question[: 20 * MOST_TERMS]))
    stems, others = [], dict[str, float]()
    for unspaced, word in runs:
        if unspaced:
            own = [re.escape(unspaced[at : at + 2]) for at in range(max(1, len(unspaced) - 1))]
            stems += own
            others |= dict.fromkeys(own, WORD)
        elif not _EMPTY_WORDS.fullmatch(word):
            stem = _ENDING.sub("", word)[:LONGEST_STEM] if word.isalpha() else word
            is_open = len(stem) >= SHORTEST_STEM and stem.isalpha()
            stems.append(_starting(stem) + ("" if is_open else f"(?:{_ENDINGS})?{_WORD_ENDS}"))
            others[_starting(word) + _WORD_ENDS] = WORD
    for (_, first), (_, second) in pairwise(runs):
        if first and second and not all(map(_EMPTY_WORDS.fullmatch, (first, second))):
            others[f"{_starting(first)}\\W{{1,3}}{second}{_WORD_ENDS}"] = PAIR
    return list(dict.fromkeys(stems))[:MOST_TERMS], dict(islice(others.items(), 2 * MOST_TERMS))


def _starting(word: str) -> str:
    """The word comes first in its pattern, since only then is the search a quick one."""
    return f"{word}(?<!{_IN_WORD}.{{{len(word)}}})"


def _fold(text: str) -> str:
    if not text.isascii():
        # Composed again, so that a Korean syllable is one character.
        text = unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFKD", text)))
    return text.casefold()


def _find(text: str, pattern: str) -> Numbers:
    """The stretch of each match."""
    return np.fromiter((m.start() for m in re.finditer(pattern, text)), np.int64) // STRETCH
