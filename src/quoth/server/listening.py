"""Opens the socket, and runs uvicorn on it until a signal."""

import logging
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from quoth.errors import InputError
from quoth.server.watching import log


def listen(host: str, port: int) -> socket.socket:
    """Take the address now, so that a bad one is refused before the model is loaded."""
    listener = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except (OSError, TypeError) as error:
        listener.close()
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot listen on {host}:{port} ({cause}); choose another --host or --port"
        ) from error
    return listener


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """After SIGTERM or Ctrl-C, the requests in flight are finished and no more are taken."""
    log.addHandler(handler := logging.StreamHandler())
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.setLevel(logging.INFO)
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,  # it would show addresses and query strings
        proxy_headers=False,
        server_header=False,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has finished. Ending that way is no failure.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    listener.listen(config.backlog)
    host, port, *_ = listener.getsockname()
    announce(f"http://{f'[{host}]' if ':' in host else host}:{port}")
    server.run([listener])
