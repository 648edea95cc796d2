"""The unit of bulk work: some questions in, and plain values out that can be stored or sent."""

from collections.abc import Iterable, Iterator
from typing import Any

from quoth.data.example import Example
from quoth.evaluation.answering import fault_of
from quoth.evaluation.saved import plain_reading
from quoth.reading.reader import Reader

MOST_QUESTIONS, MOST_CHARACTERS = 64, 4_000_000

Chunk = list[tuple[str, str] | str]
"""A question and its context, or why that row cannot be asked."""
Entry = dict[str, Any]


def in_chunks(examples: Iterable[Example]) -> Iterator[Chunk]:
    """A chunk ends early if its contexts are long."""
    chunk: Chunk = []
    size, last = 0, ""
    for example in examples:
        chunk.append(fault_of(example) or (example.question, example.context))
        size, last = size + (example.context is not last) * len(example.context), example.context
        if len(chunk) == MOST_QUESTIONS or size >= MOST_CHARACTERS:
            yield chunk
            chunk, size, last = [], 0, ""
    if chunk:
        yield chunk


def answer_chunk(reader: Reader, chunk: Chunk, *, keep_readings: bool) -> Iterator[Entry]:
    """For each row its `result`, and perhaps its `reading`; or its `error`."""
    readings = reader.read(item for item in chunk if not isinstance(item, str))
    for item in chunk:
        if isinstance(item, str):
            yield {"error": item}
            continue
        reading = next(readings)
        more = {"reading": plain_reading(reading)} if keep_readings else {}
        yield {"result": vars(reader.decider.decide(reading, item[0])), **more}
