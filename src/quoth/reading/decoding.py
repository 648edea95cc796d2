"""From one window's logits to character spans, and from many windows to one reading."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from quoth import limits
from quoth.documents.scripts import VISIBLE
from quoth.engine.interface import Floats
from quoth.errors import ModelError
from quoth.reading.boundaries import end_of, start_of
from quoth.reading.spans import KEPT, Reading, Span, best_first, distinct
from quoth.reading.windows import Window, Windowing

_LOG_UNLIKELY = np.log(0.01)


class Scores:
    """One window's probabilities."""

    def __init__(self, window: Window, logits: Floats, windowing: Windowing) -> None:
        """`logits` is [1 + context tokens, 2]: "no answer" first; start, then end."""
        if not np.isfinite(logits).all():
            raise ModelError("the model's output is not finite; fetch or train its weights again")
        self._window, self._windowing = window, windowing
        self._logits = logits.astype(np.float64)
        self._log_total = float(np.logaddexp.reduce(self._logits, axis=0).sum())

    def no_answer(self) -> Span:
        """The empty span."""
        return self._span(0, 0, float(self._logits[0].sum()))

    def spans(
        self, *, whole_words: bool = True, guard_edges: bool = True, apart: bool = False
    ) -> Iterator[Span]:
        """Every legal span, best first. With `apart`, only those that overlap no better one."""
        text, offsets = self._window.context, self._window.tokens.offsets
        start_at = cache(
            lambda token: start_of(text, int(offsets[token, 0]), whole_words=whole_words)
        )
        end_at = cache(lambda token: end_of(text, int(offsets[token, 1]), whole_words=whole_words))
        taken: list[tuple[int, int]] = []
        free = len(offsets)
        for first, last, logit in self._ranked(guard_edges):
            # Tokens of nothing but space are no answer, though widening them might make one.
            if not VISIBLE.search(text, offsets[first, 0], offsets[last, 1]):
                continue
            start, end = start_at(first), end_at(last)
            if apart:
                # An unlikely span may not swallow the text that later candidates need.
                is_unlikely = logit - self._log_total < _LOG_UNLIKELY
                if taken and is_unlikely and last - first > free // 8:
                    continue
                if any(start < right and left < end for left, right in taken):
                    continue
                taken.append((start, end))
                free = max(0, free - (last - first + 1))
            yield self._span(start, end, logit)

    def _ranked(self, guard_edges: bool) -> Iterator[tuple[int, int, float]]:
        """First token, last token and logit of each span, best first."""
        starts, ends = self._logits[1:].T.copy()
        if not len(starts):
            return
        longest = min(self._windowing.max_answer_tokens, len(starts))
        # A span near a cut may be half of an answer. The neighbouring window sees it whole.
        margin = min(longest, self._windowing.overlap // 2) if guard_edges else 0
        if not self._window.is_first:
            ends[:margin] = -np.inf
        if not self._window.is_last:
            starts[len(starts) - margin :] = -np.inf
        padded = np.concatenate([ends, np.full(longest - 1, -np.inf)])
        band = (starts[:, None] + sliding_window_view(padded, longest)).ravel()  # [first, length]
        # Most callers want a few spans, so sort those that beat a cut-off before all the rest.
        cut_off = np.sort(band)[-min(64, len(band))]
        for part in (band >= cut_off, band < cut_off):
            places = np.flatnonzero(part & (band > -np.inf))
            for place in places[np.argsort(-band[places], kind="stable")].tolist():
                first, extra = divmod(place, longest)
                yield first, first + extra, float(band[place])

    def _span(self, start: int, end: int, logit: float) -> Span:
        probability = min(1.0, float(np.exp(logit - self._log_total)))
        return Span(self._window.context[start:end], start, end, probability, logit)


@dataclass(frozen=True)
class Selection:
    """Which spans to take from each window, and how many to keep over a whole context."""

    pick: Callable[[Scores], Iterable[Span]]
    keep: int

    def merge(self, kept: list[Span], scores: Scores) -> list[Span]:
        """The best of the spans so far and of another window's."""
        return list(islice(best_first([*kept, *self.pick(scores)]), self.keep))


_BEST = Selection(lambda scores: islice(distinct(scores.spans()), KEPT), keep=KEPT)

SEPARATE = Selection(lambda scores: scores.spans(apart=True), keep=2 * limits.CANDIDATES.most)
"""A pool for `candidates`. It does not depend on k, so neither does the order of the result."""


def gather(
    scored: Iterable[tuple[Window, Scores]], pool: Selection | None = None
) -> Iterator[Reading]:
    """One reading for each question's run of windows, in memory that does not grow with them.

    A question has no answer only if none of its windows has one, so the lowest score counts.
    """
    for window, scores in scored:
        nothing = scores.no_answer()
        if window.is_first:
            best: list[Span] = []
            pooled: list[Span] = []
            probability, logit = nothing.probability, nothing.logit
        probability, logit = min(probability, nothing.probability), min(logit, nothing.logit)
        best = _BEST.merge(best, scores)
        pooled = pool.merge(pooled, scores) if pool else []
        if window.is_last:
            yield Reading(tuple(best), Span("", 0, 0, probability, logit), tuple(pooled))
