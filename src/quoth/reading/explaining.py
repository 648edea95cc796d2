"""Sets out how a reading came about."""

from collections.abc import Iterable
from typing import Any

from quoth.reading.ensemble import Ensemble
from quoth.reading.reader import Reader
from quoth.reading.rules import Rule, ballot, sureness
from quoth.reading.spans import Reading, Span


def explain(reader: Reader, reading: Reading) -> dict[str, Any]:
    """Each member's answers with their raw probabilities, the rule, and what it made of them."""
    members, how = [], "one model: P(start) P(end) of each span"
    if isinstance(ensemble := reader.model, Ensemble):
        rule, how = ensemble.rule, _describe(ensemble.rule, reading)
        weights = rule.weights or (1.0,) * len(ensemble.names)
        for index, (name, weight) in enumerate(zip(ensemble.names, weights, strict=True)):
            member: dict[str, Any] = {"name": name, "asked": index < len(reading.members)}
            if rule.name == "vote":
                member |= {"weight": weight, "answers": _listed(ballot(reading.members[index]))}
            elif member["asked"]:
                own = reading.members[index]
                member["answers"] = _listed([*own.spans, own.no_answer])
            members.append(member)
    return {
        "members": members,
        "rule": how,
        "answers": _listed([*reading.spans, reading.no_answer]),
        "no_answer_probability": reading.doubt(),
        "threshold": reader.decider.of(reading).threshold,
    }


def _describe(rule: Rule, reading: Reading) -> str:
    if rule.name == "vote":
        return "vote: probabilities scaled by weight, and added up by answer text"
    if rule.name == "max-pair":
        return "max-pair: each answer has the highest probability that a member gives it"
    sure = ", then ".join(f"{sureness(member):.3f}" for member in reading.members)
    return f"cascade: sureness {sure}, cut-off {rule.cut_off:.3f}; max-pair of those asked"


def _listed(spans: Iterable[Span]) -> list[dict[str, Any]]:
    return [
        {"text": span.text, "start": span.start, "end": span.end, "probability": span.probability}
        for span in sorted(spans, key=lambda span: -span.probability)
    ]
