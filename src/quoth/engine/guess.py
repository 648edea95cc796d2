"""Fits the linear guess that lets unlikely tokens skip the last feed-forward block.

That block is a ninth of a six-layer model's work, and most tokens are already far from being an
answer when they reach it.
"""

from collections.abc import Sequence

import numpy as np

from quoth.engine.encoder import Affine
from quoth.engine.interface import Floats

# The most that the guess may be off on windows it was not fitted on: in logits, and as a share
# of their spread.
MOST_ERROR, MOST_SHARE = 0.4, 0.2
_RIDGE = 300


def fit_guess(inputs: Sequence[Floats], logits: Sequence[Floats]) -> Affine | None:
    """The guess, or None for a model whose last block matters too much."""
    errors = []
    for half in (0, 1):
        guess = _regress(inputs[half::2], logits[half::2])
        others = zip(inputs[1 - half :: 2], logits[1 - half :: 2], strict=True)
        errors += [x @ guess.weight + guess.bias - wanted for x, wanted in others]
    error = np.sqrt(np.mean(np.square(np.concatenate(errors))))
    allowed = min(MOST_ERROR, MOST_SHARE * float(np.concatenate(logits).std(axis=0).min()))
    return _regress(inputs, logits) if error <= allowed else None


def _regress(inputs: Sequence[Floats], logits: Sequence[Floats]) -> Affine:
    x, y = np.concatenate(inputs, dtype=np.float64), np.concatenate(logits, dtype=np.float64)
    centred = x - x.mean(axis=0)
    penalty = (_RIDGE * centred.var() + 1e-9) * np.eye(x.shape[1])
    weight = np.linalg.solve(centred.T @ centred + penalty, centred.T @ y)
    bias = y.mean(axis=0) - x.mean(axis=0) @ weight
    return Affine(weight.astype(np.float32), bias.astype(np.float32))
