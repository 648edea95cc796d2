"""The candidates file: a model's readings, from which ensembles and reports need no model."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from quoth.data.example import Example
from quoth.data.json_file import parse_json
from quoth.data.opening import read_unzipped
from quoth.data.writing import output_file
from quoth.errors import DataError
from quoth.reading.deciding import Decider
from quoth.reading.spans import Reading

FORMAT, FORMAT_VERSION = "quoth-candidates", 1
CANDIDATES = "candidates.jsonl.gz"


@dataclass(frozen=True)
class Saved:
    """One model's readings of some questions."""

    name: str
    decider: Decider
    member_names: tuple[str, ...]
    readings: dict[str, Reading]
    checks: dict[str, int]
    """For each id, a checksum of the question and its context."""

    def of(self, examples: Sequence[Example]) -> list[Reading]:
        """The readings of these questions, which must be the very ones that were read."""
        self.require({example.id: checksum(example) for example in examples})
        return [self.readings[example.id] for example in examples]

    def require(self, checks: dict[str, int]) -> None:
        """Ids alone prove nothing: many files number their questions from 1."""
        for name, check in checks.items():
            if self.checks.get(name) != check:
                fault = "another question or context for" if name in self.checks else "nothing for"
                raise DataError(
                    f"the candidates of {self.name} have {fault} {name!r}; "
                    "make them all with 'quoth predict --candidates' on the same data"
                )


def checksum(example: Example) -> int:
    """Of a question and its context."""
    return zlib.crc32(f"{example.question}\0{example.context}".encode())


def write_saved(path: Path, saved: Saved) -> None:
    """Gzipped, if the name ends in .gz."""
    lines = (
        {"id": name, "check": saved.checks[name], **plain_reading(reading)}
        for name, reading in saved.readings.items()
    )
    write_lines(path, header_of(saved.name, saved.decider, saved.member_names), lines)


def header_of(model: str, decider: Decider, members: Sequence[str]) -> dict[str, Any]:
    """The file's first line."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "model": model}
    return header | {"members": members, "decider": asdict(decider)}


def write_lines(path: Path, header: dict[str, Any], lines: Iterable[dict[str, Any]]) -> None:
    """The header, then a line for each question."""
    with output_file(path) as file:
        for line in chain([header], lines):
            file.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")


def is_saved(path: Path) -> bool:
    """Whether a file holds candidates, rather than, say, predictions."""
    return _has_header(read_unzipped(path))


def read_saved(path: Path, name: str) -> Saved:
    """The file's readings, under the name that the user knows them by."""
    raw = read_unzipped(path)
    if not _has_header(raw):
        raise DataError(f"{path} holds no candidates; make it with 'quoth predict --candidates'")
    lines = [(n, line) for n, line in enumerate(raw.splitlines(), 1) if line.strip()]
    header, *rows = (parse_json(line, path, number) for number, line in lines)
    adapter = TypeAdapter(Reading)
    try:
        if header["format_version"] != FORMAT_VERSION:
            raise DataError(f"{path} was written by a later quoth; upgrade quoth")
        return Saved(
            name,
            TypeAdapter(Decider).validate_python(header["decider"]),
            tuple(header["members"]),
            {row["id"]: adapter.validate_python(row) for row in rows},
            {row["id"]: row["check"] for row in rows},
        )
    except (ValidationError, KeyError, TypeError) as error:
        raise DataError(f"{path} has a damaged line; make it again with 'quoth predict'") from error


def _has_header(raw: bytes) -> bool:
    return FORMAT.encode() in raw[:64]


def plain_reading(reading: Reading) -> dict[str, Any]:
    """As JSON values."""
    members = {"members": list(map(plain_reading, reading.members))} if reading.members else {}
    return {
        "spans": list(map(vars, reading.spans)),
        "no_answer": vars(reading.no_answer),
        **({"extent": vars(reading.extent)} if reading.extent else {}),
        **members,
    }
