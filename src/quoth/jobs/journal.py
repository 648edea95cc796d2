"""A job's results so far, kept beside its output so that a killed job can continue."""

import hashlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from quoth.errors import DataError
from quoth.storage import naming_write_errors

FORMAT, FORMAT_VERSION = "quoth-journal", 1
SECONDS_BETWEEN_SYNCS = 5


class Journal:
    """A header that names the job, and then a line of JSON for each row, in order."""

    def __init__(self, file: BinaryIO, done: int) -> None:
        self._file = file
        self.done = done

    def extend(self, entries: Iterable[Any]) -> None:
        """Each entry is written as soon as it is made."""
        synced = time.monotonic()
        for entry in entries:
            self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
            self._file.flush()
            self.done += 1
            if time.monotonic() - synced > SECONDS_BETWEEN_SYNCS:
                os.fsync(self._file.fileno())
                synced = time.monotonic()

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        self._file.readline()
        return map(json.loads, self._file)


def journal_path(out: Path) -> Path:
    """Hidden, so that it is not taken for a document or for the finished output."""
    return out.with_name(f".{out.name}.partial")


@contextmanager
def open_journal(out: Path, identity: dict[str, Any], *, resume: bool) -> Iterator[Journal]:
    """The journal of the job that writes `out`. It is deleted once the job has succeeded."""
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, **identity}
    with naming_write_errors(out), tempfile.TemporaryDirectory() as spare:
        is_stream = out.exists() and not out.is_file()
        path = journal_path(Path(spare, out.name) if is_stream else out)
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            _lock(file, out)
            stored, done = _recover(file)
            if done and not resume:
                raise DataError(
                    f"a job for {out} stopped after {done} rows; continue it with --resume, "
                    f"or delete {path} to start afresh"
                )
            if done:
                _require_same_job(stored, json.loads(json.dumps(header)), path)
            else:
                file.truncate(0)
                file.write(json.dumps(header).encode() + b"\n")
            yield Journal(file, done)
        path.unlink()


def fingerprint_files(paths: Iterable[Path]) -> str:
    """Changes when a file is added, removed, renamed or saved again."""
    digest = hashlib.sha256()
    for path in paths:
        stat = path.stat() if os.path.exists(path) else None
        digest.update(
            ascii((os.path.realpath(path), stat and (stat.st_size, stat.st_mtime_ns))).encode()
        )
    return digest.hexdigest()[:16]


def _lock(file: BinaryIO, out: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DataError(f"another job is writing {out}; wait for it, or stop it") from None


def _recover(file: BinaryIO) -> tuple[Any, int]:
    """The header, and the count of whole entries. What a kill left half written is cut off."""
    file.seek(0)
    header, lines, size = None, 0, 0
    for line in file:
        try:
            entry = json.loads(line)
        except ValueError:
            break
        if not line.endswith(b"\n"):
            break
        header, lines, size = header if lines else entry, lines + 1, size + len(line)
    file.truncate(size)
    file.seek(size)
    return header, max(0, lines - 1)


def _require_same_job(stored: Any, header: dict[str, Any], path: Path) -> None:
    for key, value in header.items():
        if not isinstance(stored, dict) or stored.get(key) != value:
            what = (
                f"the {key}"
                if key in ("data", "model", "questions")
                else f"--{key.replace('_', '-')}"
            )
            raise DataError(
                f"cannot resume: {what} changed since the job began; run it as before, "
                f"or delete {path} to start afresh"
            )
