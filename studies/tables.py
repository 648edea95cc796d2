"""The tables of the results, as Markdown, each computed from the evidence alone."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from quoth.data.example import Example
from quoth.evaluation.metric import mark, score
from quoth.evaluation.report.figures import figures
from quoth.evaluation.report.runs import Result, Run
from quoth.reading.deciding import RAW
from studies.evidence import Evidence
from studies.joining import fitted_f1

# Each of the studies' findings, as one result against another.
CONTRASTS = (
    ("Characters help", "bidaf-char64", "bidaf"),
    ("Self-attention helps", "bidaf-attention-char64", "bidaf-char64"),
    ("The two together help", "bidaf-attention-char200", "bidaf"),
    ("BiDAF matches QANet", "bidaf-attention-char200", "qanet-char200"),
    ("Window length matters", "bert-256", "bert-128"),
    ("Window length matters", "bert-256", "bert-384"),
    ("The head does not", "bert-128-multiplicative", "bert-128"),
)
CORRECTIONS = 4
_MARKED = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


@dataclass(frozen=True)
class Tables:
    """Of the results that there are."""

    found: Mapping[str, Evidence]
    dev: Sequence[Example]

    def all(self) -> dict[str, str]:
        """By the names that mark their places in a page."""
        return {
            "scores": self.scores(),
            "budgets": self.budgets(),
            "findings": self.findings(),
            "abstention": self.abstention(),
            "question-words": self.question_words(),
            "corrections": self.corrections(),
        }

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The report's numbers."""
        runs = [
            Run(name, [Result(RAW.decide(r).text) for r in own.readings], log=own.log)
            for name, own in self.found.items()
        ]
        return figures(self.dev, runs)

    def scores(self) -> str:
        """Ours beside the published ones."""
        rows = []
        for name, own in self.found.items():
            theirs = own.facts.get("settings", own.facts)["published"]
            rows.append(
                [
                    f"`{name}`",
                    *(f"{self._value(name, key):.2f}" for key in ("exact", "f1", "AvNA")),
                    f"{theirs['exact']:.2f} / {theirs['f1']:.2f}" if theirs else "",
                    f"{fitted_f1(own, self.found, self.dev):.2f}",
                ]
            )
        return _table(["", "EM", "F1", "AvNA", "Published EM / F1", "Fitted F1"], rows)

    def budgets(self) -> str:
        """What each run was given, and each ensemble's members."""
        rows = []
        for name, own in self.found.items():
            facts = own.facts
            changes = (
                f"`{k}={v}`" for k, v in facts.get("overrides", {}).items() if k != "minutes"
            )
            made_of = ", ".join(changes) or ", ".join(f"`{m}`" for m in facts.get("members", ()))
            seen = f"{facts['examples_seen']:,}" if "examples_seen" in facts else ""
            rows.append([f"`{name}`", made_of, f"{facts['minutes']:.0f}", seen])
        return _table(["", "Overrides, or members", "Minutes", "Examples seen"], rows, texts=2)

    def findings(self) -> str:
        """Paired differences, with their intervals over resampled paragraphs."""
        rows = []
        for finding, first, second in (*CONTRASTS, *self._against_best_members()):
            for pair in self.figures["differences"]:
                if {pair["run"], pair["minus"]} == {first, second}:
                    sign = 1 if pair["run"] == first else -1
                    low, value, high = sorted(sign * number for number in pair["f1"].values())
                    gain = (f"{value:+z.1f}", f"{low:+z.1f} to {high:+z.1f}")
                    rows.append([finding, f"`{first}` against `{second}`", *gain])
        return _table(["Finding", "", "F1", "95% interval"], rows, texts=2)

    def abstention(self) -> str:
        """Its two errors, and what a model knows when it may not abstain."""
        rows = []
        for run in self.figures["runs"]:
            readings = zip(self.dev, self.found[run["name"]].readings, strict=True)
            forced = score(self.dev, {e.id: RAW.at(1.0).decide(r).text for e, r in readings})
            has, lacks = run["confusion"]["answerable"], run["confusion"]["unanswerable"]
            shares = has["abstained"] / sum(has.values()), lacks["answered"] / sum(lacks.values())
            rows.append([f"`{run['name']}`", *map("{:.0%}".format, shares)])
            rows[-1].append(f"{forced['HasAns_f1']:.1f}")
        return _table(["", "Wrong abstentions", "False answers", "Answerable F1, forced"], rows)

    def question_words(self) -> str:
        """EM by the first question word."""
        sliced = {run["name"]: run["slices"]["question_word"] for run in self.figures["runs"]}
        groups = next(iter(sliced.values()))
        rows = [["Questions", *(f"{group['total']:,}" for group in groups.values())]]
        rows += [
            [f"`{name}`", *(f"{group['exact']:.1f}" for group in own.values())]
            for name, own in sliced.items()
        ]
        return _table(["", *groups], rows)

    def corrections(self, team: str = "vote-1122") -> str:
        """The first question of each article that the vote has right and half its members wrong."""
        members = list(self.found[team].facts["members"]) if team in self.found else []
        rows: dict[str, list[str]] = {}
        for index, example in enumerate(self.dev if members else ()):
            said = [RAW.decide(self.found[name].readings[index]) for name in (*members, team)]
            *right, joined = (mark(example, answer.text).exact for answer in said)
            if joined and example.labels and sum(right) <= len(right) / 2:
                cells = [f"{_plain(a.text) or '*none*'} ({a.confidence:.2f})" for a in said]
                rows.setdefault(example.document, [_plain(example.question), *cells])
        header = ["Question", *(f"`{name}`" for name in (*members, team))]
        return _table(header, list(rows.values())[:CORRECTIONS], texts=len(header))

    def _value(self, name: str, key: str) -> float:
        return self.figures["runs"][list(self.found).index(name)]["scores"][key]["value"]

    def _against_best_members(self) -> Iterator[tuple[str, str, str]]:
        for name, own in self.found.items():
            if members := own.facts.get("members"):
                best = max(members, key=lambda member: self._value(member, "f1"))
                yield "Diverse members beat the best", name, best


def fill(page: str, tables: Mapping[str, str]) -> str:
    """The page with each marked table replaced."""
    return _MARKED.sub(lambda match: match[1] + tables[match[2]] + match[3], page)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> str:
    """The first `texts` columns are words, and the rest numbers. With no rows, there is nothing."""
    rule = ["---"] * texts + ["--:"] * (len(header) - texts)
    lines = [f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)]
    return "".join(lines) if lines[2:] else ""


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_|<\[]", r"\\\g<0>", " ".join(text.split()))
