"""quoth text"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from quoth.cli.terminal import note, printable
from quoth.errors import InputError


def text(
    file: Annotated[
        Path, Argument(metavar="FILE", help="Any file that 'quoth ask' reads.", readable=False)
    ],
) -> None:
    """Print the text that quoth extracts from a file. Answers' offsets and lines refer to it.

    Example:
      quoth text contract.pdf > contract.txt
    """
    from quoth.documents.collection import read_documents

    if file.is_dir():
        raise InputError(f"{file} is a folder; name one file")
    (document,) = read_documents(file)
    for unread in document.unread:
        note(f"not read: {unread}")
    if sys.stdout.isatty():
        print(*map(printable, document.text.splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(document.text.encode())
