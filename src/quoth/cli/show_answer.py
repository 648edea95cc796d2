"""An answer on a terminal: in its sentence, with its candidates and its explanation."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from quoth.cli.terminal import printable
from quoth.documents.sentences import sentence_around
from quoth.reading.answer import Answer


def show_answer(answer: Answer, context: str, file: str | None, *, prefix: str = "") -> None:
    """The answer and its confidence, then its sentence with the answer highlighted."""
    console = Console(soft_wrap=True, highlight=False, emoji=False)
    details = [
        f"confidence {answer.confidence:.0%}",
        *([printable(file)] if answer and file else []),
    ]
    heading = prefix + (printable(answer.text) or "No answer in this text.")
    review = ("  needs review" if answer.needs_review else "", "bold yellow")
    console.print(Text.assemble((heading, "bold"), (f"  ({', '.join(details)})", "dim"), review))
    if answer:
        left, right = sentence_around(context, answer.start, answer.end)
        before, after = context[left : answer.start], context[answer.end : right]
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
