"""Puts the routes, the page and the guards together."""

from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

import quoth
from quoth.errors import LimitError, QuothError
from quoth.server import api, hugging_face, schemas
from quoth.server.guards import Guard, Policy, error_response
from quoth.server.service import Service
from quoth.server.watching import Watch

PAGE = Path(__file__).with_name("page")
PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": schemas.Error,
        "description": "400: bad request. 401: no key. 403: other host or origin. 413: too large.",
    },
    503: {"model": schemas.Error, "description": "The queue is full. See Retry-After."},
}


def create_app(service: Service, policy: Policy) -> ASGIApp:
    """The whole server, as an ASGI application."""
    app = FastAPI(
        title="quoth",
        version=quoth.__version__,
        description="Answers a question by quoting a text, or says that it has no answer.",
        responses=ERRORS,
        redirect_slashes=False,
        docs_url=None,  # both of FastAPI's viewers load scripts from other hosts
        redoc_url=None,
    )
    app.state.service = service
    app.include_router(hugging_face.router)
    app.include_router(api.router)
    for kind in (HTTPException, RequestValidationError, QuothError, ClientDisconnect):
        app.add_exception_handler(kind, _refuse)
    for path, (name, media_type) in PAGE_FILES.items():
        app.add_route(path, partial(_file, (PAGE / name).read_bytes(), media_type))

    @app.get("/health")
    async def health() -> schemas.Health:
        """Answers at once, however long the queue is."""
        return schemas.Health()

    @app.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    schema = app.openapi()
    if policy.api_key:
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}]
    guard = Guard(app, policy)
    service.metrics.held.set_function(lambda: guard.held)
    return Watch(guard, service.metrics, {*schema["paths"], *PAGE_FILES, "/openapi.json"})


async def _file(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, media_type=media_type)


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = HTTPException(400, _describe(error))
    elif not isinstance(error, HTTPException):
        error = HTTPException(413 if isinstance(error, LimitError) else 400, str(error))
    return error_response(error)


def _describe(error: RequestValidationError) -> str:
    """FastAPI's own reply would send the whole input back."""
    fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
    if fault["type"] == "json_invalid" or isinstance(fault.get("input"), bytes):
        return "the body must be JSON, sent with Content-Type: application/json"
    # Pydantic names the branch of a union, such as Pair, among the keys.
    keys = (str(key)[:50] for key in fault["loc"][1:] if "Pair" not in str(key))
    return f"{'.'.join(keys) or 'the body'}: {fault['msg']}"
