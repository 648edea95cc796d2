"""quoth ask"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from quoth.cli import options
from quoth.cli.terminal import note, printable
from quoth.documents.sentences import sentence_around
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
    threshold: options.Threshold = None,
    always_answer: options.AlwaysAnswer = False,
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
    check_text("question", question)
    check_count("--top-k", top_k)
    sources = _sources(paths or [], text)
    reader = options.load_reader(
        model,
        precision,
        threads=threads,
        device=device,
        window=window,
        overlap=overlap,
        max_answer_tokens=max_answer_tokens,
    )
    pairs = [(question, source.text) for source in sources]
    answers = reader.ask_many(pairs, threshold=threshold, always_answer=always_answer)
    # Any file's answer beats no answer, which is only as sure as the least sure file.
    answer, source = max(
        zip(answers, sources, strict=True),
        key=lambda found: found[0].confidence if found[0] else -found[0].confidence - 1,
    )
    candidates = []
    if top_k > 1:
        found = [(a, s) for s in sources for a in reader.candidates(question, s.text, top_k)]
        candidates = sorted(found, key=lambda pair: -pair[0].confidence)[:top_k]
    if as_json:
        listed = {"candidates": [_as_json(*pair) for pair in candidates]} if top_k > 1 else {}
        print(json.dumps(_as_json(answer, source) | listed))
    else:
        _show(answer, source, candidates)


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


def _show(answer: Answer, source: Source, candidates: list[tuple[Answer, Source]]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True, highlight=False, emoji=False)

    def show(heading: str, found: Answer, place: Source) -> None:
        details = f"confidence {found.confidence:.0%}"
        details += f", {printable(place.file)}" if found and place.file else ""
        console.print(Text.assemble((heading, "bold"), (f"  ({details})", "dim")))
        if found:
            left, right = sentence_around(place.text, found.start, found.end)
            before, after = place.text[left : found.start], place.text[found.end : right]
            quote = printable(found.text)
            marked = (quote, "bold reverse") if console.color_system else f"[{quote}]"
            console.print(Text.assemble("  ", printable(before), marked, printable(after)))

    show(printable(answer.text) or "No answer in this text.", answer, source)
    if candidates:
        console.print("\nCandidates")
    for rank, (candidate, place) in enumerate(candidates, start=1):
        show(f"{rank}. {printable(candidate.text)}", candidate, place)
