"""Public files that have a short name, downloaded from their publishers once and then cached."""

import http.client
import os
import urllib.request
from pathlib import Path

from quoth.errors import DataError, first_line
from quoth.storage import atomic_file, cache_dir

SQUAD = {
    "squad2:train": "https://rajpurkar.github.io/SQuAD-explorer/dataset/train-v2.0.json",
    "squad2:dev": "https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-v2.0.json",
}
GLOVE = "https://nlp.stanford.edu/data/glove.840B.300d.zip"

_SECONDS_OF_SILENCE = 60


def squad_file(name: str | Path) -> Path:
    """The file itself, or the official one that "squad2:train" or "squad2:dev" stands for."""
    if str(name) in SQUAD:
        return download(SQUAD[str(name)])
    if str(name).startswith("squad2:") and not Path(name).exists():
        raise DataError(f"there is no set {name}; use {' or '.join(SQUAD)}")
    return Path(name)


def download(url: str) -> Path:
    """The cached copy. QUOTH_MIRROR names a server that has the same file names at its root."""
    name = url.rpartition("/")[2]
    path = cache_dir() / "downloads" / name
    if path.is_file():
        return path
    if mirror := os.environ.get("QUOTH_MIRROR"):
        url = f"{mirror.rstrip('/')}/{name}"
    from rich.console import Console
    from rich.progress import Progress

    with atomic_file(path) as file:
        try:
            with (
                urllib.request.urlopen(url, timeout=_SECONDS_OF_SILENCE) as response,
                Progress(console=Console(stderr=True), redirect_stdout=False) as bar,
            ):
                if response.headers.get_content_type() == "text/html":
                    raise http.client.HTTPException("the server sent a web page")
                task = bar.add_task(f"Downloading {name}", total=response.length)
                while block := response.read(1 << 20):
                    bar.advance(task, file.write(block))
                if response.length:  # what is still owed
                    raise http.client.HTTPException("the connection closed early")
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise DataError(
                f"cannot download {url} ({first_line(error)}); try again, or name a local copy"
            ) from error
    return path
