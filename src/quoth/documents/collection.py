"""Documents that are asked together."""

import os
from collections.abc import Iterable, Iterator

from quoth import limits
from quoth.documents.document import Document, Unread
from quoth.documents.files import PathName, find_files, read_document
from quoth.documents.scripts import VISIBLE
from quoth.documents.shelf import Shelf
from quoth.errors import DataError, InputError


class Documents:
    """The texts of some files, ready for any number of questions and threads.

    Make it with `quoth.read_documents`. It iterates over the readable ones.
    """

    def __init__(self, documents: Iterable[Document]) -> None:
        self.readable: list[Document] = []
        self.unread: tuple[Unread, ...] = ()
        size = 0
        for document in documents:
            limits.ALL_TEXT.check(size := size + len(document.text), "the text")
            self.readable += [document] if VISIBLE.search(document.text) else []
            self.unread += document.unread
        if not self.readable:
            named = "; ".join(map(str, self.unread[:3])) or "there are no documents"
            more = f"; and {len(self.unread) - 3} more" if len(self.unread) > 3 else ""
            raise DataError(f"nothing could be read: {named}{more}")
        self.shelf = Shelf([document.plain or document.text for document in self.readable])

    def __iter__(self) -> Iterator[Document]:
        return iter(self.readable)

    def __len__(self) -> int:
        return len(self.readable)


def read_documents(*paths: PathName | Iterable[PathName]) -> Documents:
    """Read text, Markdown, HTML, PDF and Word files, and folders of them.

    A file or page that cannot be read is listed in `unread`. It is an error if none can.
    """
    named = [
        path
        for given in paths
        for path in (
            given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
    ]
    if wrong := [path for path in named if not isinstance(path, str | os.PathLike)]:
        raise InputError(f"expected the paths of documents, but got {type(wrong[0]).__name__}")
    return Documents(map(read_document, find_files(named)))
