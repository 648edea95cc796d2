"""What the routes share: the reader, the served documents, and the threads that do the work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Request

from quoth import limits
from quoth.documents.collection import Documents
from quoth.engine.cores import allowed_cores
from quoth.reading.reader import Reader
from quoth.server.watching import Metrics

Result = TypeVar("Result")


class Service:
    """The event loop never runs the model, so `/health` stays prompt under load."""

    def __init__(
        self,
        reader: Reader,
        name: str,
        documents: Documents | None = None,
        threads: int | None = None,
    ) -> None:
        self.reader, self.name, self.documents = reader, name, documents
        self.metrics = Metrics()
        # The engine bounds the cores in use. With more threads than cores, one is always ready
        # for a free core, and a few long requests do not keep all the short ones waiting.
        workers = 4 * (threads or allowed_cores())
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="quoth-request")
        self._turns = asyncio.Semaphore(workers)
        # Whatever is left to be built on first use is built now.
        reader.ask("Is it ready?", "It is ready.")
        if documents and documents.shelf.is_long:
            documents.shelf.ranker.rank("ready", 1)

    async def work(self, request: Request, task: Callable[[], Result]) -> Result:
        """Run a task in its turn, unless its client has given up by then."""
        async with self._turns:
            if await request.is_disconnected():
                raise HTTPException(499, "the client has gone")
            return await asyncio.get_running_loop().run_in_executor(self._pool, task)


def check_effort(characters: float) -> None:
    """Reading every window takes time in step with the text, so a request may ask only so much."""
    limits.READ_WHOLE.check(int(characters), "the request")


async def _service(request: Request) -> Service:
    return request.app.state.service  # type: ignore[no-any-return]


Served = Annotated[Service, Depends(_service)]
