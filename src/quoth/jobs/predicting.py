"""`quoth predict`: answers every row of a file, in flat memory, here or on a cluster."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from quoth.data.labelled import DataFile
from quoth.data.writing import check_fits_xlsx
from quoth.errors import DataError, InputError, needs_extra
from quoth.evaluation.answering import Progress, short_names
from quoth.evaluation.saved import header_of
from quoth.jobs.chunks import Entry, answer_chunk, in_chunks
from quoth.jobs.journal import fingerprint_files, open_journal
from quoth.jobs.outputs import Results
from quoth.jobs.survey import survey
from quoth.reading.presets import DEFAULT_PRESET
from quoth.reading.setup import Setup
from quoth.storage import check_writable, refuse_overwriting

ERRORS_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Job:
    """The arguments of the command."""

    data: DataFile
    setup: Setup
    out: Path | None = None
    na_probs: Path | None = None
    candidates: Path | None = None
    resume: bool = False
    scheduler: str | None = None


@dataclass
class Tally:
    """How the rows came out."""

    rows: int = 0
    answered: int = 0
    to_review: int = 0
    failed: int = 0
    first_errors: tuple[str, ...] = ()


def predict(job: Job, progress: Progress) -> Tally:
    """Results go to a journal as they come. The outputs appear only when all are in."""
    outputs = [path for path in (job.out, job.candidates, job.na_probs) if path]
    if job.out is None and job.candidates is None:
        raise InputError("there is nowhere to write; give --out, --candidates or both")
    refuse_overwriting([job.data.path], outputs)
    untouched = fingerprint_files([job.data.path])
    found = survey(job.data, outputs)
    for path in outputs:
        check_writable(path)
        check_fits_xlsx(path, found.rows, found.longest_context)
    reader, keep = job.setup.open(), job.candidates is not None
    identity: dict[str, Any] = {
        "data": found.fingerprint,
        "column": job.data.choices,
        "candidates": keep,
    }
    identity |= job.setup.identity()

    with ExitStack() as stack:
        if job.scheduler:
            with needs_extra("cluster", "--scheduler"):
                from quoth.jobs import cluster
            client = stack.enter_context(cluster.connect(job.scheduler))
        journal = stack.enter_context(open_journal(outputs[0], identity, resume=job.resume))
        chunks = in_chunks(islice(job.data.stream(), journal.done, None))
        entries: Iterator[Entry] = (
            e for chunk in chunks for e in answer_chunk(reader, chunk, keep_readings=keep)
        )
        if job.scheduler:
            entries = cluster.answer_on_cluster(
                client, job.setup, identity["model"], chunks, keep_readings=keep
            )
        journal.extend(progress(entries, found.rows - journal.done))
        if fingerprint_files([job.data.path]) != untouched:
            raise DataError(f"{job.data.path} was changed while it was being answered")

        results = Results(job.data, journal)
        if job.out:
            results.write_answers(job.out, list(found.columns))
        if job.na_probs:
            results.write_doubts(job.na_probs)
        if job.candidates:
            (name,) = short_names([job.setup.model or DEFAULT_PRESET])
            results.write_candidates(
                job.candidates, header_of(name, reader.decider, reader.member_names)
            )
        return _tally(results)


def _tally(results: Results) -> Tally:
    tally = Tally()
    for entry in results.journal:
        result = entry.get("result", {})
        tally.rows += 1
        tally.failed += not result
        tally.answered += bool(result.get("text"))
        tally.to_review += bool(result.get("needs_review"))
    tally.first_errors = tuple(islice(results.errors(), min(tally.failed, ERRORS_SHOWN)))
    return tally
