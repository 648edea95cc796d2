"""Tells what kind of document some bytes are, and has its text extracted."""

import re
from pathlib import PurePath
from typing import BinaryIO, Literal

from quoth import limits
from quoth.documents.document import Document, Unread
from quoth.documents.markdown import blank_markup
from quoth.documents.scripts import VISIBLE
from quoth.documents.text import decode_text
from quoth.errors import DataError

Kind = Literal["text", "markdown", "html", "pdf", "word"]

_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".docx", ".docm", ".dotx"), "word"),
    ".pdf": "pdf",
    ".txt": "text",
}
_HEAD = 4096
_PAGE_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "it is an encrypted or old Office file; save it as plain .docx",
    b"{\\rtf": "it is an RTF file; save it as .docx",
    b"\x1f\x8b": "it is a gzip file; unpack it",
    **dict.fromkeys(
        (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*"), "it is a picture; run OCR on it"
    ),
}


def kind_of(name: str) -> Kind | None:
    """What a file's name says that it is."""
    return _BY_SUFFIX.get(PurePath(name).suffix.lower())


def extract(file: BinaryIO, name: str, kind: Kind | None = None, size: int = 0) -> Document:
    """The document in `file`, of `size` bytes if that is known. What it lacks is in `unread`."""
    try:
        head = file.read(_HEAD)
        kind = _true_kind(head, kind)
        limit = limits.BINARY_FILE if kind in ("pdf", "word") else limits.TEXT_FILE
        limit.check(size, "it")
        blocks = [head]
        while block := file.read(limits.MB):  # a pipe has no size to check beforehand
            blocks.append(block)
            limit.check((len(blocks) - 2) * limits.MB + len(block) + len(head), "it")
        document = _convert(b"".join(blocks), name, kind)
        limits.TEXT.check(len(document.text), "it")
        if not VISIBLE.search(document.plain or document.text) and not document.unread:
            raise DataError("it has no text")
    except DataError as error:
        return Document(name, "", unread=(Unread(name, str(error)),))
    return document


def _true_kind(head: bytes, named: Kind | None) -> Kind:
    """The content outranks the name, but a damaged PDF is not read as text."""
    if not head:
        raise DataError("it is empty")
    for opening, reason in _OTHER_FORMATS.items():
        if head.startswith(opening):
            raise DataError(reason)
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return "word"
    return named or ("html" if _PAGE_OPENING.match(head) else "text")


def _convert(raw: bytes, name: str, kind: Kind) -> Document:
    # Each library is imported only for a file that needs it, which keeps the first answer quick.
    if kind == "pdf":
        from quoth.documents.pdf import pdf_document

        return pdf_document(raw, name)
    if kind == "word":
        from quoth.documents.word import word_text

        return Document(name, word_text(raw))
    if kind == "html":
        from quoth.documents.html import html_text

        return Document(name, html_text(raw))
    text = decode_text(raw)
    return Document(name, text, plain=blank_markup(text) if kind == "markdown" else None)
