"""Gives every question an id of its own."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing


def unique_ids(given: Iterable[str]) -> Iterator[str]:
    """A question with no id gets its position; a repeated id gets "#2", "#3" and so on.

    An id that is already unique never changes. They are kept on disk, so that memory stays flat.
    """
    with closing(sqlite3.connect("")) as book:
        book.execute("CREATE TABLE given (id BLOB)")
        book.executemany("INSERT INTO given VALUES (?)", ((_key(name),) for name in given))
        book.execute("CREATE TABLE taken (id BLOB PRIMARY KEY, uses) WITHOUT ROWID")
        book.execute("INSERT INTO taken SELECT DISTINCT id, 0 FROM given")
        use = "UPDATE taken SET uses = uses + 1 WHERE id = ? RETURNING uses"
        claim = "INSERT OR IGNORE INTO taken VALUES (?, 1)"
        for position, (key,) in enumerate(book.execute("SELECT id FROM given ORDER BY rowid"), 1):
            base = name = key.decode(errors="surrogatepass") or f"question-{position}"
            number = book.execute(use, (key,)).fetchone()[0] if key else 1
            if number > 1 or not key:
                name = f"{base}#{number}" if key else base
                while not book.execute(claim, (_key(name),)).rowcount:
                    name = f"{base}#{(number := number + 1)}"
            yield name


def _key(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
