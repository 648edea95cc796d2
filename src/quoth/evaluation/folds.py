"""Cross-validation by article: no figure for something fitted comes from what it was fitted on."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterator, Sequence

from quoth.data.example import Example
from quoth.reading.calibration import question_key

FOLDS = 5


def folds(examples: Sequence[Example]) -> Iterator[tuple[list[int], list[int]]]:
    """The indices to fit on and those to score, for each fold. Each index is scored once.

    Folds are of whole articles or, failing several of those, of contexts, or else of questions.
    """
    choices = (
        [e.document for e in examples],
        [e.context for e in examples],
        [e.id for e in examples],
    )
    keys = next((keys for keys in choices if len(set(keys)) > 1), choices[-1])
    sizes = Counter(keys)
    groups = random.Random(0).sample(sorted(sizes), len(sizes))
    fold_of, filled = {}, [0] * min(FOLDS, len(sizes))
    for key in sorted(groups, key=lambda key: -sizes[key]):
        fold_of[key] = filled.index(min(filled))
        filled[fold_of[key]] += sizes[key]
    for fold in range(len(filled)):
        yield (
            [index for index, key in enumerate(keys) if fold_of[key] != fold],
            [index for index, key in enumerate(keys) if fold_of[key] == fold],
        )


def fingerprint(examples: Sequence[Example]) -> str:
    """Names a set of questions, in whatever order and file they come."""
    keys = sorted(question_key(example.question) for example in examples)
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:16]
