"""Runs a lazy series of windows through an engine, one stream per core, keeping their order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar

from quoth.engine.interface import Engine, Floats, Inputs

Item = TypeVar("Item")

# Windows differ in length, so a stream needs work in hand while the oldest result is awaited.
QUEUED_PER_STREAM = 4
# Fewer windows than this finish sooner one after another, each on all the cores.
FEWEST_SIDE_BY_SIDE = 4


def run_in_order(
    engine: Engine, items: Iterable[Item], inputs_of: Callable[[Item], Inputs]
) -> Iterator[tuple[Item, Floats]]:
    """Yield each item with its logits, reading only a few items ahead.

    If `items` raises, the results of all earlier items come first.
    """
    with failing_last(items) as source:
        first = list(islice(source, FEWEST_SIDE_BY_SIDE))
        if len(first) < FEWEST_SIDE_BY_SIDE or engine.streams == 1:
            for item in chain(first, source):
                yield item, engine.run(inputs_of(item), alone=True)
        else:
            yield from _run_side_by_side(engine, chain(first, source), inputs_of)


@contextmanager
def failing_last(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The items, which simply end at an error. It is raised when the block has finished."""
    failures: list[Exception] = []

    def until_failure() -> Iterator[Item]:
        try:
            yield from items
        except Exception as error:
            failures.append(error)

    yield until_failure()
    if failures:
        raise failures[0]


def _run_side_by_side(
    engine: Engine, items: Iterator[Item], inputs_of: Callable[[Item], Inputs]
) -> Iterator[tuple[Item, Floats]]:
    def run(item: Item) -> tuple[Item, Floats]:
        return item, engine.run(inputs_of(item), alone=False)

    # A pool per call leaves no thread behind to be lost in a fork, and costs under a millisecond.
    pool = ThreadPoolExecutor(engine.streams, thread_name_prefix="quoth")
    pending: deque[Future[tuple[Item, Floats]]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(run, item))
            if len(pending) >= QUEUED_PER_STREAM * engine.streams or pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
