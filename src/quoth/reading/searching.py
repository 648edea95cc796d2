"""Answers from long texts by reading only the passages that could hold the answer.

A passage's evidence is the log-odds of its best span against "no answer", less a handicap for
matching the question's words worse than the best passage does. The strongest evidence wins, and
reading stops when no unread passage could overcome its handicap.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice

from numpy import interp

from quoth.documents.ranking import Ranking
from quoth.documents.shelf import Bounds, Shelf
from quoth.engine.streams import failing_last
from quoth.reading.decoding import Selection
from quoth.reading.model import Source
from quoth.reading.spans import KEPT, Extent, Reading, Span, best_first, distinct

FOR_SCORE, FOR_RANK = 3.0, 2.5
"""The handicap in log-odds: times the root of a passage's lag in score, and the log of its rank."""
# The words of a paraphrased question say little, so the handicap fades away over these ranges.
TELLING_STRENGTH, TELLING_SCORE = (0.2, 0.45), (0.0, 5.0)
HIGHEST_ODDS = 11.5
"""A reader seldom gives more log-odds than this."""
SURE = 6.0
"""With this much evidence in hand, no more than `FEW` passages are read."""
FIRST, FEW, MOST = 2, 8, 128
QUESTIONS_PER_TURN = 16

Ask = tuple[str, Shelf]


def read_shelves(
    source: Source, asks: Iterable[Ask], pool: Selection | None = None, *, read_all: bool = False
) -> Iterator[Reading]:
    """A reading for each question, lazily and in order, with offsets into its shelf."""
    for is_long, run in groupby(asks, key=lambda ask: ask[1].is_long):
        if not is_long:
            yield from source.read(((question, shelf.texts[0]) for question, shelf in run), pool)
            continue
        with failing_last(run) as asked:
            while turn := list(islice(asked, 1 if read_all else QUESTIONS_PER_TURN)):
                begin = _Search.of_everything if read_all else _Search.of_passages
                yield from _finish([begin(*ask) for ask in turn], source, pool)


def on_shelves(pairs: Iterable[tuple[str, str]]) -> Iterator[Ask]:
    """Questions that follow one another about one context share the work of ranking it."""
    shelf = None
    for question, context in pairs:
        if shelf is None or shelf.texts[0] != context:
            shelf = Shelf([context])
        yield question, shelf


@dataclass
class _Search:
    """One question's places in the order of reading, and what was found so far."""

    question: str
    shelf: Shelf
    places: list[Bounds]
    handicaps: list[float]
    ranked: bool
    readings: list[Reading] = field(default_factory=list)

    @classmethod
    def of_passages(cls, question: str, shelf: Shelf) -> "_Search":
        ranking = shelf.ranker.rank(question, MOST)
        places = [shelf.passages[number] for number in ranking.order]
        return cls(question, shelf, places, _handicaps(ranking), ranked=True)

    @classmethod
    def of_everything(cls, question: str, shelf: Shelf) -> "_Search":
        return cls(question, shelf, shelf.wholes, [0.0] * len(shelf.texts), ranked=False)

    def next_places(self) -> list[Bounds]:
        """What to read now. It depends neither on other questions nor on the threshold."""
        done = len(self.readings)
        if not done:
            return self.places[: FIRST if self.ranked else None]
        best = max(map(_evidence, self.readings, self.handicaps))
        hopeful = sum(HIGHEST_ODDS - handicap > max(best, 0) for handicap in self.handicaps)
        return self.places[done : min(hopeful, done + min(done, FEW), FEW if best > SURE else MOST)]

    def result(self, pool: Selection | None) -> Reading:
        readings = [_moved(r, at) for r, (at, _) in zip(self.readings, self.places, strict=False)]
        if not self.ranked and len(readings) == 1:
            return readings[0]
        extent = Extent(len(readings), len(self.shelf.passages)) if self.ranked else None
        return replace(_join(readings, self.handicaps, pool.keep if pool else 0), extent=extent)


def _finish(searches: list[_Search], source: Source, pool: Selection | None) -> Iterator[Reading]:
    """Several questions go through their rounds together, which keeps every core busy."""
    while work := [(search, place) for search in searches for place in search.next_places()]:
        pairs = ((search.question, search.shelf.text_at(place)) for search, place in work)
        for (search, _), reading in zip(work, source.read(pairs, pool), strict=True):
            search.readings.append(reading)
    return (search.result(pool) for search in searches)


def _handicaps(ranking: Ranking) -> list[float]:
    best = ranking.scores[0]
    trust = min(
        interp(ranking.strength, TELLING_STRENGTH, (0, 1)), interp(best, TELLING_SCORE, (0, 1))
    )
    ranks = (1 + ranking.scores.index(score) for score in ranking.scores)  # equals share one
    return [
        float(trust * (FOR_SCORE * math.sqrt(best - score) + FOR_RANK * math.log(rank)))
        for score, rank in zip(ranking.scores, ranks, strict=True)
    ]


def _evidence(reading: Reading, handicap: float, span: Span | None = None) -> float:
    probability = (span or reading.spans[0]).probability if reading.spans else 0.0
    return _log(probability) - _log(reading.no_answer.probability) - handicap


def _join(readings: Sequence[Reading], handicaps: Sequence[float], pooled: int) -> Reading:
    """One reading in which every span has its evidence as its log-odds against "no answer".

    The passages' differing answers share the probability that the winner had to itself, so a
    rival lowers the confidence without making "no answer" any likelier.
    """
    pairs = list(zip(readings, handicaps, strict=False))
    winner, handicap = max(pairs, key=lambda pair: _evidence(*pair))
    top = max(_evidence(winner, handicap), 0.0)

    def weighed(reading: Reading, handicap: float, spans: Iterable[Span]) -> Iterator[Span]:
        return (_with(span, math.exp(_evidence(reading, handicap, span) - top)) for span in spans)

    rivals = best_first(span for r, h in pairs for span in weighed(r, h, r.spans[:1]))
    mass = sum(span.probability for span in (winner.no_answer, *winner.spans[:1]))
    scale = min(mass, 1.0) / (math.exp(-top) + sum(span.probability for span in rivals))
    spans = list(islice(best_first(s for r, h in pairs for s in weighed(r, h, r.spans)), KEPT))
    further = best_first(span for r, h in pairs for span in weighed(r, h, r.pool))
    pool = islice(distinct([*spans[:1], *further]), pooled)
    return Reading(
        tuple(_with(span, span.probability * scale) for span in spans),
        _with(winner.no_answer, math.exp(-top) * scale),
        tuple(_with(span, span.probability * scale) for span in pool),
        winner.members,
    )


def _moved(reading: Reading, offset: int) -> Reading:
    def moved(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(
            Span(s.text, s.start + offset, s.end + offset, s.probability, s.logit) for s in spans
        )

    members = tuple(_moved(member, offset) for member in reading.members)
    return Reading(moved(reading.spans), reading.no_answer, moved(reading.pool), members)


def _with(span: Span, probability: float) -> Span:
    return Span(span.text, span.start, span.end, probability, _log(probability))


def _log(probability: float) -> float:
    return math.log(max(probability, 1e-300))
