"""The text that a browser would show of a web page."""

import re
from collections.abc import Mapping

from lxml import etree

from quoth import limits
from quoth.documents.layout import Layout
from quoth.documents.text import decode_text

_UNSEEN = re.compile("script|style|template|noscript|iframe|datalist|select|rt|rp|del|metadata")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|dialog|div|"
    "fieldset|figcaption|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|"
    "section|summary|text|textarea|title"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def html_text(raw: bytes) -> str:
    """Its title, paragraphs and tables. Nothing that the page links to is opened."""
    page = _Page()
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(decode_text(raw, may_declare=True).encode())
    parser.close()
    return page.layout.text()


class _Page:
    """Follows the parser's events. No tree is built."""

    def __init__(self) -> None:
        self.layout = Layout()
        self._depth = self._preformatted = 0
        self._hidden_from: int | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        limits.MARKUP_DEPTH.check(self._depth, "it")
        if self._hidden_from is None and _is_hidden(tag, attributes):
            self._hidden_from = self._depth
        if self._hidden_from is not None:
            return
        self._preformatted += tag == "pre"
        if tag == "table":
            self.layout.begin_table()
        elif tag in ("td", "th"):
            self.layout.begin_cell(is_header=tag == "th")
        elif tag == "br":
            self.layout.write("\n")
        elif _BLOCK.fullmatch(tag):
            self.layout.end_paragraph()

    def end(self, tag: str) -> None:
        self._depth -= 1
        if self._hidden_from is not None:
            if self._depth < self._hidden_from:
                self._hidden_from = None
            return
        self._preformatted -= tag == "pre"
        if tag == "table":
            self.layout.end_table()
        elif tag == "tr":
            self.layout.end_row()
        elif _BLOCK.fullmatch(tag):
            self.layout.end_paragraph()

    def data(self, text: str) -> None:
        if self._hidden_from is None:
            self.layout.write(text if self._preformatted else text.replace("\n", " "))

    def close(self) -> None:
        pass


def _is_hidden(tag: str, attributes: Mapping[str, str]) -> bool:
    # A page may hide its whole body until a script has run.
    hides = "hidden" in attributes or bool(_HIDING_STYLE.search(dict(attributes).get("style", "")))
    return bool(_UNSEEN.fullmatch(tag)) or (hides and tag not in ("html", "body"))
