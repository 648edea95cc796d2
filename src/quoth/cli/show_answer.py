"""An answer on a terminal: in its sentence, with its candidates and its explanation."""

import os
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from quoth.cli.terminal import printable
from quoth.reading.finding import DocumentAnswer


def show_result(answer: DocumentAnswer) -> None:
    """The answer in its sentence, how much was read, and the candidates."""
    console = Console(
        soft_wrap=True,
        highlight=False,
        emoji=False,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
    )
    _show_answer(console, answer)
    extent = [f"Read {answer.passages_read:,} of {answer.passages:,} passages."] * (
        answer.passages > 1
    )
    if files := len({unread.file for unread in answer.unread}):
        extent.append(f"{files:,} file{'s' * (files > 1)} could not be read, or not whole.")
    if extent:
        console.print(Text("  " + " ".join(extent), "dim"))
    if answer.candidates:
        print("\nCandidates")
    for rank, candidate in enumerate(answer.candidates, start=1):
        _show_answer(console, candidate, prefix=f"{rank}. ")


def _show_answer(console: Console, answer: DocumentAnswer, prefix: str = "") -> None:
    details = f"confidence {answer.confidence:.0%}"
    if answer.file:
        place = f"page {answer.page}" if answer.page else f"line {answer.line}"
        details += f", {printable(answer.file)}, {place}"
    nothing = (
        "No answer in the text that could be read." if answer.unread else "No answer in this text."
    )
    heading = prefix + (printable(answer.text) or nothing)
    review = ("  needs review" if answer.needs_review else "", "bold yellow")
    console.print(Text.assemble((heading, "bold"), (f"  ({details})", "dim"), review))
    if answer:
        at = answer.start - answer.sentence_start
        before, after = answer.sentence[:at], answer.sentence[at + len(answer.text) :]
        quote = printable(answer.text)
        marked = (quote, "bold reverse") if console.color_system else f"[{quote}]"
        console.print(Text.assemble("  ", printable(before), marked, printable(after)))


def show_explanation(explanation: dict[str, Any]) -> None:
    """Each member's list, then the combined one."""
    for member in explanation["members"]:
        weight = f", weight {member['weight']:g}" if "weight" in member else ""
        print(f"\n{printable(member['name'])}{weight}{'' if member['asked'] else ': not asked'}")
        _show_list(member.get("answers", []))
    print(f"\n{explanation['rule']}")
    _show_list(explanation["answers"])
    print(
        f"\nNo answer against the best span: {explanation['no_answer_probability']:.4g}; "
        f"it abstains above {explanation['threshold']:.4g}."
    )


def _show_list(answers: Sequence[dict[str, Any]]) -> None:
    for answer in answers:
        print(f"  {answer['probability']:.3f}  {printable(answer['text']) or '(no answer)'}")
