"""quoth ask"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from quoth.cli import options
from quoth.cli.terminal import note
from quoth.errors import InputError
from quoth.reading.answer import Answer
from quoth.reading.checks import VISIBLE, check_count, check_text


@dataclass(frozen=True)
class Source:
    """A text, and the file that it came from."""

    text: str
    file: str | None = None


def ask(
    question: Annotated[str, Argument(metavar="QUESTION")],
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Text files. With none, or '-', stdin is read."),
    ] = None,
    text: Annotated[str | None, Option(help="The text itself, in place of files.")] = None,
    model: options.Model = None,
    top_k: Annotated[int, Option(help="Also list this many candidates.")] = 1,
    explain: Annotated[
        bool, Option("--explain", help="Show each member's answers, and how they were combined.")
    ] = False,
    threshold: options.Threshold = None,
    always_answer: options.AlwaysAnswer = False,
    raw: options.Raw = False,
    as_json: options.Json = False,
    precision: options.Precision = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    window: options.Window = None,
    overlap: options.Overlap = None,
    max_answer_tokens: options.MaxAnswerTokens = None,
) -> None:
    """Answer a question by quoting a text, or say that it has no answer.

    Example:
      quoth ask "When did the ferry start?" --text "The ferry started in 1987."
    """
    from quoth.reading import explaining
    from quoth.reading.decoding import MOST_CANDIDATES, SEPARATE
    from quoth.reading.reader import Reader

    check_text("question", question)
    check_count("--top-k", top_k, most=MOST_CANDIDATES)
    sources = _sources(paths or [], text)
    reader = options.load_reader(
        model,
        precision,
        raw=raw,
        threads=threads,
        device=device,
        window=window,
        overlap=overlap,
        max_answer_tokens=max_answer_tokens,
    )
    reader = Reader(reader.model, reader.deciding(threshold, always_answer))
    pairs = [(question, source.text) for source in sources]
    readings = list(reader.model.read(pairs, SEPARATE if top_k > 1 else None))
    answers = [reader.decider.decide(reading, question) for reading in readings]
    # Any file's answer beats no answer, which is only as sure as the least sure file.
    answer, source, reading = max(
        zip(answers, sources, readings, strict=True),
        key=lambda found: found[0].confidence if found[0] else -found[0].confidence - 1,
    )
    candidates = [
        (candidate, place)
        for own, place in zip(readings, sources, strict=True)
        for candidate in reader.decider.candidates(own, top_k, question)
    ]
    candidates = sorted(candidates, key=lambda pair: -pair[0].confidence)[:top_k]
    explanation = explaining.explain(reader, reading) if explain else None
    if as_json:
        more = {"candidates": [_as_json(*pair) for pair in candidates], "explanation": explanation}
        print(json.dumps(_as_json(answer, source) | {key: v for key, v in more.items() if v}))
    else:
        _show(answer, source, candidates, explanation)


def _sources(paths: list[Path], text: str | None) -> list[Source]:
    if text is not None:
        if paths:
            raise InputError("both --text and files were given; give one or the other")
        return [Source(check_text("context", text))]
    if not paths and sys.stdin.isatty():
        raise InputError("there is no text to read; name a file, use --text, or pipe text in")
    from quoth.documents.text import decode_text, read_text

    sources = [
        Source(decode_text(sys.stdin.buffer.read(), "stdin"))
        if str(path) == "-"
        else Source(read_text(path), str(path))
        for path in paths or [Path("-")]
    ]
    readable = [source for source in sources if VISIBLE.search(source.text)]
    blank = ", ".join(source.file or "stdin" for source in sources if source not in readable)
    if not readable:
        raise InputError(f"the context is blank ({blank}); pass some text")
    if blank:
        note(f"passed over as blank: {blank}")
    return readable


def _as_json(answer: Answer, source: Source) -> dict[str, Any]:
    return asdict(answer) | {"file": source.file if answer else None}


def _show(
    answer: Answer,
    source: Source,
    candidates: list[tuple[Answer, Source]],
    explanation: dict[str, Any] | None,
) -> None:
    from quoth.cli.show_answer import show_answer, show_explanation

    show_answer(answer, source.text, source.file)
    if candidates:
        print("\nCandidates")
    for rank, (candidate, place) in enumerate(candidates, start=1):
        show_answer(candidate, place.text, place.file, prefix=f"{rank}. ")
    if explanation:
        show_explanation(explanation)
