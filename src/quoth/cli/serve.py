"""quoth serve"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from quoth import limits
from quoth.cli import options
from quoth.cli.terminal import note, with_progress
from quoth.errors import needs_extra

if TYPE_CHECKING:
    from quoth.reading.setup import Setup


@options.with_reader_options
def serve(
    setup: "Setup",
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="PATH", help="Documents and folders to answer from.", readable=False),
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    api_key: Annotated[
        str | None, Option(envvar="QUOTH_API_KEY", help="The bearer token that clients must send.")
    ] = None,
    no_api_key: Annotated[
        bool, Option("--no-api-key", help="Let anyone who can reach a non-loopback address in.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name that the server is known by.")
    ] = None,
    max_queue: Annotated[int, Option(min=1, help="Requests held at once; more get 503.")] = 64,
    max_body_mb: Annotated[float, Option(min=0.001, max=500, help="Larger requests get 413.")] = 20,
) -> None:
    """Answer over HTTP and in a web page, until stopped.

    Example:
      quoth serve handbook.pdf notes/ --port 8000
    """
    from quoth.documents.collection import Documents
    from quoth.documents.files import find_files, read_document
    from quoth.reading.presets import DEFAULT_PRESET

    with needs_extra("serve", "the server"):
        from quoth.server.app import create_app
        from quoth.server.guards import Policy
        from quoth.server.listening import listen, run
        from quoth.server.service import Service

    policy = Policy.of(
        host, api_key, no_api_key, allow_host or [], max_queue, int(max_body_mb * limits.MB)
    )
    with listen(host, port) as listener:
        files = find_files(paths or [])
        documents = (
            Documents(map(read_document, with_progress(files, len(files), "files")))
            if files
            else None
        )
        for unread in documents.unread if documents else ():
            note(f"not read: {unread}")
        service = Service(
            setup.open(), Path(setup.model or DEFAULT_PRESET).name, documents, setup.threads
        )
        run(create_app(service, policy), listener, lambda url: note(f"serving on {url}"))
