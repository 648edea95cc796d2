"""Sets paragraphs and tables out as plain text that a reader can follow."""

from dataclasses import dataclass, field

LONGEST_CELL = 300


@dataclass
class _Table:
    rows: int = 0
    header: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)
    """Of the open row, each a list of paragraphs."""
    is_header: bool = False


class Layout:
    """Takes a document's parts in the order of its markup."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._pieces: list[str] = []
        self._tables: list[_Table] = []

    def write(self, text: str) -> None:
        """Add to the open paragraph."""
        self._pieces.append(text)

    def end_paragraph(self) -> None:
        """What follows is a paragraph of its own."""
        lines = (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))
        self._pieces.clear()
        if paragraph := "\n".join(filter(None, lines)):
            self._target().append(paragraph)

    def begin_table(self) -> None:
        """Tables may be nested."""
        self.end_paragraph()
        self._tables.append(_Table())

    def begin_cell(self, *, is_header: bool) -> None:
        """The first row is a header if all its cells say so."""
        self.end_paragraph()
        if self._tables:
            table = self._tables[-1]
            table.is_header = is_header and (table.is_header or not table.cells)
            table.cells.append([])

    def end_row(self) -> None:
        """A row of short cells becomes one sentence. Others only lay out their paragraphs."""
        self.end_paragraph()
        if not self._tables or not self._tables[-1].cells:
            return
        table = self._tables.pop()
        cells = [" ".join(cell) for cell in table.cells]
        if sum(map(bool, cells)) < 2 or max(map(len, cells)) > LONGEST_CELL:
            self._target().extend(paragraph for cell in table.cells for paragraph in cell)
        else:
            self._target().append(_sentence(cells, table.header))
        header = cells if table.is_header and not table.rows else table.header
        self._tables.append(_Table(table.rows + 1, header))

    def end_table(self) -> None:
        """Close the innermost table."""
        self.end_row()
        del self._tables[-1:]

    def text(self) -> str:
        """Everything, with a blank line between paragraphs."""
        while self._tables:
            self.end_table()
        self.end_paragraph()
        return "\n\n".join(self._paragraphs)

    def _target(self) -> list[str]:
        return next((t.cells[-1] for t in reversed(self._tables) if t.cells), self._paragraphs)


def _sentence(cells: list[str], header: list[str]) -> str:
    """Without the colons and the full stop, a model reads on into the next row."""
    if len(cells) == 2:
        row = f"{cells[0].rstrip(':')}: {cells[1]}"
    elif len(header) == len(cells):
        named = zip(header, cells, strict=True)
        row = ", ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
    else:
        row = " | ".join(filter(None, cells))
    return row if row.endswith((".", "!", "?", "\u3002")) else f"{row}."
