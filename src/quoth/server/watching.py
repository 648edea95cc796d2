"""Metrics, the log and every response's headers. None holds anything of a request's."""

import logging
import time
import traceback
from collections.abc import Collection

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("quoth.server")

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    """Prometheus's counters, for one server."""

    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("quoth_requests", "Requests.", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "quoth_request_seconds", "Time to respond.", ["route"], registry=own, buckets=_SECONDS
        )
        self.questions = Counter("quoth_questions", "Questions asked.", ["result"], registry=own)
        self.held = Gauge(
            "quoth_requests_held", "Requests that wait or are worked on.", registry=own
        )

    def count(self, *, answered: bool) -> None:
        """One more question."""
        self.questions.labels("answer" if answered else "no_answer").inc()


class Watch:
    """The outermost middleware, so that it sees refusals and crashes too."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Collection[str]) -> None:
        self._app, self._metrics, self._routes = app, metrics, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), 500
        route = scope["path"] if scope["path"] in self._routes else "other"

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except Exception as error:  # its message could quote the request, so only its place is kept
            log.error(
                "%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            )
        seconds = time.perf_counter() - began
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        if scope["method"] == "POST" or status >= 400:
            log.info("%s %d %.0f ms", route, status, 1000 * seconds)
