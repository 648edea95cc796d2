"""The text of a Word file, as it reads with every tracked change accepted."""

import re
import zlib
from collections.abc import Mapping
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from lxml import etree

from quoth import limits
from quoth.documents.layout import Layout
from quoth.errors import DataError

# In the order in which they are read.
_PARTS = [
    re.compile(rf"word/{name}\d*\.xml")
    for name in ("header", "document", "footnotes", "endnotes", "footer")
]
# Deletions; the settings from before a change; the copy of a text box for older programs; and
# the guides to pronunciation over Japanese text.
_SKIPPED = re.compile(r"del|moveFrom|\w+PrChange|Fallback|rt|tabs")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")


def word_text(raw: bytes) -> str:
    """Headers, the body with its tables and text boxes, notes, and then footers."""
    try:
        with ZipFile(BytesIO(raw)) as archive:
            parts = [i for part in _PARTS for i in archive.infolist() if part.fullmatch(i.filename)]
            if not any("document" in part.filename for part in parts):
                raise DataError("it is an archive or an office file, but not a Word document")
            limits.WORD_UNPACKED.check(sum(part.file_size for part in parts), "it")
            texts = []
            for part in parts:
                reading = _Part()
                parser = etree.XMLParser(target=reading, resolve_entities=False)
                with archive.open(part) as file:
                    while block := file.read(1 << 20):
                        parser.feed(block)
                parser.close()
                texts.append(reading.layout.text())
    except DataError:
        raise
    except (
        BadZipFile,
        zlib.error,
        etree.LxmlError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise DataError("it is a damaged Word file; save it again") from error
    return "\n\n".join(filter(None, dict.fromkeys(texts)))  # sections often repeat a header


class _Part:
    """Follows the parser's events. No tree is built."""

    def __init__(self) -> None:
        self.layout = Layout()
        self._path: list[str] = []
        self._skipped_from: int | None = None
        self._is_header_row = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        self._path.append(name)
        if self._skipped_from is not None:
            return
        is_on = not any(key.endswith("}val") and v in _OFF for key, v in attributes.items())
        if _SKIPPED.fullmatch(name):
            self._skipped_from = len(self._path)
        elif self._path[-3:] == ["r", "rPr", "vanish"] and is_on:  # hidden text
            self._skipped_from = len(self._path) - 2
        elif name in _CHARACTERS:
            self.layout.write(_CHARACTERS[name])
        elif name == "p":
            self.layout.end_paragraph()
        elif name == "tbl":
            self.layout.begin_table()
        elif name in ("tr", "tblHeader"):
            self._is_header_row = name == "tblHeader" and is_on
        elif name == "tc":
            self.layout.begin_cell(is_header=self._is_header_row)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        if self._skipped_from is not None:
            if len(self._path) < self._skipped_from:
                self._skipped_from = None
        elif name == "p":
            self.layout.end_paragraph()
        elif name == "tr":
            self.layout.end_row()
        elif name == "tbl":
            self.layout.end_table()

    def data(self, text: str) -> None:
        if self._skipped_from is None and self._path[-1:] == ["t"]:
            self.layout.write(text)

    def close(self) -> None:
        pass
