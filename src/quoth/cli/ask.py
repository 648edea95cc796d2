"""quoth ask"""

import sys
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from quoth import limits
from quoth.cli import options
from quoth.cli.terminal import note, with_progress
from quoth.errors import InputError
from quoth.storage import check_writable, refuse_overwriting

if TYPE_CHECKING:
    from quoth.documents.collection import Documents
    from quoth.reading.setup import Setup

STDIN = "-"


@options.with_reader_options
def ask(
    setup: "Setup",
    question: Annotated[
        str | None, Argument(metavar="QUESTION", help="Leave it out with --questions.")
    ] = None,
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="PATH",
            help="Text, Markdown, HTML, PDF or Word files, or folders. With none, or '-', stdin.",
            readable=False,
        ),
    ] = None,
    text: Annotated[str | None, Option(help="The text itself, in place of files.")] = None,
    questions: Annotated[Path | None, Option(help="A file of questions, one on each line.")] = None,
    each: Annotated[
        bool, Option("--each", help="Ask every file separately, and write a row for each.")
    ] = False,
    out: Annotated[Path | None, Option(help="The table to write: .csv or .xlsx.")] = None,
    resume: options.Resume = False,
    top_k: Annotated[int, Option(help="Also list this many candidates.")] = 1,
    explain: Annotated[
        bool, Option("--explain", help="Show each member's answers, and how they were combined.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Answer a question by quoting your documents, or say that they have no answer.

    Examples:
      quoth ask "When did the ferry start?" --text "The ferry started in 1987."
      quoth ask "How long is the notice period?" handbook.pdf notes/
      quoth ask --questions fields.txt contracts/ --each --out fields.xlsx
    """
    from quoth.cli.ask_output import print_results, write_table
    from quoth.reading.checks import check_count

    check_count("--top-k", top_k, most=limits.CANDIDATES.most)
    if questions and question is not None:
        paths, question = [Path(question), *(paths or [])], None
    asked = _questions(question, questions)
    if out:
        _check_table(out, has_more=top_k > 1 or explain or as_json)
    if each:
        if not out or not paths or text is not None or Path(STDIN) in paths:
            raise InputError("--each needs files or folders to read, and --out TABLE to write")
        _ask_each(setup, asked, _files(paths, questions, out), out, resume=resume)
        return
    if resume:
        raise InputError("only a job with --each can be resumed; leave out --resume")
    if text is not None and paths:
        raise InputError("both --text and files were given; give one or the other")
    documents = _documents(text, paths or [Path(STDIN)], questions, out)
    for unread in documents.unread:
        note(f"not read: {unread}")
    reader = setup.open()
    found = reader.find(((own, documents) for own in asked), top_k if top_k > 1 else 0)
    if out:
        write_table(out, asked, [answer for answer, _ in with_progress(found, len(asked))])
    else:
        print_results(reader, asked, found, many=bool(questions), explain=explain, as_json=as_json)


def _questions(question: str | None, file: Path | None) -> list[str]:
    from quoth.reading.checks import check_text

    if file is not None:
        from quoth.data.questions import read_questions

        return [check_text("question", own) for own in read_questions(file)]
    if question is None:
        raise InputError("there is no question; give one, or --questions FILE")
    return [check_text("question", question)]


def _check_table(out: Path, *, has_more: bool) -> None:
    from quoth.data.writing import ROW_FORMATS, row_format

    if not row_format(out):
        raise InputError(f"cannot tell the format of {out}; end it in {', '.join(ROW_FORMATS)}")
    if has_more:
        raise InputError("a table has no place for --top-k, --explain or --json; leave them out")
    check_writable(out)


def _files(paths: list[Path], questions: Path | None, out: Path | None) -> list[Path]:
    """The file of questions may lie among the documents, and is not one."""
    from quoth.documents.files import find_files

    files = find_files(paths)
    if out and out.exists():
        refuse_overwriting([*files, *filter(None, [questions])], [out])
    itself = questions and questions.resolve()
    return [file for file in files if file in paths or not itself or file.resolve() != itself]


def _documents(
    text: str | None, paths: list[Path], questions: Path | None, out: Path | None
) -> "Documents":
    from quoth.documents.collection import Documents
    from quoth.documents.document import Document
    from quoth.documents.extraction import extract
    from quoth.documents.files import read_document
    from quoth.reading.checks import check_text

    named = [path for path in paths if str(path) != STDIN]
    files = _files(named, questions, out)
    if text is not None:
        return Documents([Document(None, check_text("context", text))])
    piped = []
    if len(named) < len(paths):
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("there is no text to read; name a file, use --text, or pipe text in")
        piped = [extract(sys.stdin.buffer, "stdin")]
    return Documents(chain(piped, map(read_document, with_progress(files, len(files), "files"))))


def _ask_each(
    setup: "Setup", questions: list[str], files: list[Path], out: Path, *, resume: bool
) -> None:
    from quoth.jobs.each import ask_each

    tally = ask_each(
        setup, questions, files, out, resume=resume, progress=partial(with_progress, unit="files")
    )
    note(f"wrote {out}: {tally.files} files, with {tally.to_review} results marked for review")
    if tally.with_problems:
        note(f"{tally.with_problems} files were not read whole; the 'problem' column says why")
