"""Spreads a job's chunks over a Dask cluster, and gives their results back in order."""

import logging
import os
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, get_worker

import quoth
from quoth.errors import InputError, ModelError, QuothError, QuothWarning, first_line
from quoth.jobs.chunks import Chunk, Entry, answer_chunk
from quoth.reading.places import holds_model
from quoth.reading.reader import Reader
from quoth.reading.setup import Setup

SECONDS_TO_CONNECT = 10
CHUNKS_AHEAD_PER_THREAD = 3

_LOADING = threading.Lock()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of an existing scheduler."""
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({first_line(error)}); "
            "start one with 'dask scheduler'"
        ) from error
    with client:
        if not client.nthreads():
            warnings.warn("the cluster has no workers yet; waiting", QuothWarning, stacklevel=1)
        yield client


def answer_on_cluster(
    client: Any, setup: Setup, model: str, chunks: Iterable[Chunk], *, keep_readings: bool
) -> Iterator[Entry]:
    """Dask runs a lost worker's chunks again elsewhere. `model` is the model's fingerprint."""
    if setup.model and holds_model(os.path.expanduser(setup.model)):
        setup = replace(setup, model=str(Path(setup.model).expanduser().resolve()))
    pending: deque[Future[list[Entry]]] = deque()
    try:
        for chunk in chunks:
            task = (quoth.__version__, setup, model, _Opaque(chunk), keep_readings)
            pending.append(client.submit(_work, *task, pure=False))
            while len(pending) > CHUNKS_AHEAD_PER_THREAD * sum(client.nthreads().values()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except QuothError:
        raise
    except Exception as error:  # whatever a worker or the scheduler died of
        cause = "workers keep dying" if isinstance(error, KilledWorker) else first_line(error)
        raise ModelError(
            f"the cluster failed ({cause}); see that each worker has quoth and enough memory, "
            "and continue with --resume"
        ) from error


class _Opaque:
    """Keeps Dask from walking through users' text, and from putting it in a worker's log."""

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk


def _work(
    version: str, setup: Setup, model: str, task: _Opaque, keep_readings: bool
) -> list[Entry]:
    if version != quoth.__version__:
        raise ModelError(f"a worker has quoth {quoth.__version__}; install {version} there")
    with _LOADING:
        reader = _reader(
            replace(setup, threads=setup.threads or get_worker().state.nthreads), model
        )
    return list(answer_chunk(reader, task.chunk, keep_readings=keep_readings))


@lru_cache(maxsize=1)
def _reader(setup: Setup, model: str) -> Reader:
    """Once for each worker process."""
    if setup.identity()["model"] != model:
        raise ModelError(f"a worker has another model as {setup.model}; copy the same one there")
    logging.getLogger("distributed.worker").info("quoth loads its model")
    return setup.open()
