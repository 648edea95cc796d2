"""The most that quoth takes. Each is checked before the work that it bounds."""

from dataclasses import dataclass

from quoth.errors import LimitError

MB = 1_000_000


@dataclass(frozen=True)
class Limit:
    """docs/limits.md lists them all."""

    most: int
    unit: str
    of: str

    def check(self, size: int, what: str) -> None:
        """Refuse `what`, if its size is past this limit."""
        if size > self.most:
            raise self.refusal(what)

    def refusal(self, what: str) -> LimitError:
        """The error that names this limit."""
        return LimitError(f"{what} is past the limit of {self} for {self.of}")

    def __str__(self) -> str:
        return f"{self.most // MB:,} MB" if self.unit == "bytes" else f"{self.most:,} {self.unit}"


QUESTION = Limit(50_000, "characters", "a question")
TEXT = Limit(100_000_000, "characters", "a context or a document's text")
ALL_TEXT = Limit(500_000_000, "characters", "documents that are asked together")
TEXT_FILE = Limit(100 * MB, "bytes", "a text, Markdown or HTML file")
BINARY_FILE = Limit(500 * MB, "bytes", "a PDF or Word file")
WORD_UNPACKED = Limit(200 * MB, "bytes", "a Word file's text once unpacked")
PAGES = Limit(20_000, "pages", "a PDF file")
MARKUP_DEPTH = Limit(2_000, "levels", "nesting in HTML")
JSON_FILE = Limit(1_000 * MB, "bytes", "a JSON file that is not JSON Lines")
JSON_DEPTH = Limit(100, "levels", "nesting in JSON")
ROW = Limit(100 * MB, "bytes", "one line of JSON Lines or CSV")
GZIP_UNPACKED = Limit(1_000 * MB, "bytes", "a gzip file that swells over 100 times")
XLSX_UNPACKED = Limit(500 * MB, "bytes", "an xlsx file once unpacked")
COLUMNS = Limit(2_000, "columns", "a table")
BATCH = Limit(1_000, "questions or documents", "one request to the server")
LISTED = Limit(5_000, "candidates", "all the answers to one request")
READ_WHOLE = Limit(1_000_000, "characters", "text of which one request has every window read")
CANDIDATES = Limit(1_000, "candidates", "top_k")
