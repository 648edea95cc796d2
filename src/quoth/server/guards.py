"""What is checked before a request is parsed: its host, origin, key and size, and the queue."""

import asyncio
import hmac
import ipaddress
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth import limits
from quoth.errors import InputError

SECONDS_TO_SEND_A_BODY = 60
RETRY_AFTER = {"Retry-After": "1"}
# These hold nothing of the user's, and a browser must load them before it can ask for the key.
PUBLIC = ("/", "/page.js", "/page.css", "/health", "/openapi.json")


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Who may ask, and how much."""

    is_loopback: bool = True
    api_key: str | None = field(default=None, repr=False)
    hosts: frozenset[str] = frozenset()
    most_held: int = 64
    most_bytes: int = 20 * limits.MB

    @classmethod
    def of(
        cls,
        host: str,
        api_key: str | None,
        keyless: bool,
        names: Iterable[str],
        most_held: int,
        most_bytes: int,
    ) -> "Policy":
        """From the options of `quoth serve`."""
        is_loopback, api_key = _is_local(host), (api_key or "").strip() or None
        if api_key and keyless:
            raise InputError("both an API key and --no-api-key were given; give one or the other")
        if not (is_loopback or api_key or keyless):
            raise InputError(
                f"other machines can reach {host!r}; set QUOTH_API_KEY, or pass --no-api-key "
                "to let anyone ask"
            )
        own = [] if is_loopback else [host, socket.gethostname()]
        hosts = frozenset(_name_in(f"//{name}") for name in (*own, *names)) - {""}
        return cls(
            is_loopback=is_loopback,
            api_key=api_key,
            hosts=hosts,
            most_held=most_held,
            most_bytes=most_bytes,
        )

    def check(self, headers: Headers, *, is_public: bool) -> None:
        """Another site's page must not reach us, by our name or by rebinding its own."""
        authority = headers.get("host", "")
        name = _name_in(f"//{authority}") if "@" not in authority else ""
        # With a key, a page that rebinds its own name to us still has nothing to show.
        is_ours = _is_local(name) or name in self.hosts
        if not (is_ours or (not self.is_loopback and (self.api_key or _address(name)))):
            raise HTTPException(403, "this server is not known by that name; see --allow-host")
        origin = headers.get("origin")
        if (
            origin
            and origin.partition("://")[2] != authority
            and _name_in(origin) not in self.hosts
        ):
            raise HTTPException(403, "a page from another site may not use this server")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        offered = token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        if (
            self.api_key
            and not is_public
            and not hmac.compare_digest(offered, self.api_key.encode())
        ):
            raise HTTPException(
                401, "send the API key as a bearer token", {"WWW-Authenticate": "Bearer"}
            )


class Guard:
    """Middleware. Only a POST does any work, so only those are counted against the queue."""

    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy
        self.held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_work, headers = scope["method"] == "POST", Headers(scope=scope)
        try:
            self._policy.check(headers, is_public=not is_work and scope["path"] in PUBLIC)
            self._check_size(int(headers.get("content-length", 0)))
            if is_work and self.held >= self._policy.most_held:
                raise HTTPException(503, "the server is busy; try again shortly", RETRY_AFTER)
        except HTTPException as refusal:
            await error_response(refusal)(scope, receive, send)
            return
        self.held += is_work
        try:
            await self._app(scope, self._bounded(receive), send)
        finally:
            self.held -= is_work

    def _bounded(self, receive: Receive) -> Receive:
        """A chunked body declares no size, and a slow one would keep its place for ever."""
        size, is_whole = 0, False
        deadline = asyncio.get_running_loop().time() + SECONDS_TO_SEND_A_BODY

        async def bounded() -> Message:
            nonlocal size, is_whole
            try:
                async with asyncio.timeout_at(None if is_whole else deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the request took too long to arrive") from None
            size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
            self._check_size(size)
            return message

        return bounded

    def _check_size(self, size: int) -> None:
        if size > self._policy.most_bytes:
            most = self._policy.most_bytes / limits.MB
            raise HTTPException(
                413, f"the request is past the limit of {most:g} MB; see --max-body-mb"
            )


def error_response(refusal: HTTPException) -> JSONResponse:
    """Every error has Hugging Face's shape."""
    message = str(refusal.detail).encode(errors="backslashreplace").decode()
    return JSONResponse({"error": message}, refusal.status_code, refusal.headers)


def _name_in(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_local(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
