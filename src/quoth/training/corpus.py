"""Reads a run's files, verifies their labels, and says what was done to them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from quoth.data.example import Example
from quoth.data.labelled import DataFile, read_examples
from quoth.data.labels import Finding, verify, with_true_offsets
from quoth.errors import DataError
from quoth.evaluation.answering import fault_of, pairs_of, read_labelled
from quoth.training.recipe import Recipe
from quoth.training.splits import LONG_CONTEXT, hold_out, invent_no_answers, shorten


@dataclass(frozen=True)
class Corpus:
    """Every label with an offset is at that offset. Only dev may have labels without one."""

    train: list[Example]
    dev: list[Example]
    findings: list[Finding]

    def fingerprint(self) -> str:
        """Changes with any question, context or label."""
        digest = hashlib.sha256()
        for example in (*self.train, *self.dev):
            digest.update(f"{example.question}\0{example.context}\0{example.labels}".encode())
        return digest.hexdigest()


def read_corpus(
    recipe: Recipe, train_file: DataFile, dev_file: DataFile | None, note: Callable[[str], None]
) -> Corpus:
    """The training and dev questions. Without a dev file, some documents are held out."""
    train, findings = _usable(read_examples(train_file))
    if not any(example.labels for example in train):
        reason = f" ({findings[0].id}: {findings[0].detail})" if findings else ""
        raise DataError(f"{train_file.path} has no answer to learn from{reason}; check its labels")
    if dev_file is None:
        train, dev = hold_out(train, recipe.seed)
        invented = invent_no_answers(dev, recipe.invented_no_answers, recipe.seed)
        made = f", with {len(invented)} unanswerable ones made from them" if invented else ""
        note(f"held out {len(dev)} questions as the dev set{made}")
        dev += invented
    else:
        dev = with_true_offsets(read_labelled(dev_file))
        pairs_of(dev)  # refuses a bad question now
        seen = {example.context for example in train}
        if shared := sum(example.context in seen for example in dev):
            note(f"{shared} dev questions share a context with training; their scores flatter")
    if invented := invent_no_answers(train, recipe.invented_no_answers, recipe.seed):
        note(f"made {len(invented)} unanswerable questions, so that it still learns to abstain")
    if long := sum(len(e.context) > LONG_CONTEXT and _is_placed(e) for e in dev):
        note(f"{long} dev questions with long contexts are scored on an excerpt around the answer")
    dev = [shorten(e, recipe.seed) if _is_placed(e) else e for e in dev]
    return Corpus(train + invented, dev, findings)


def summarise(findings: Sequence[Finding]) -> list[str]:
    """The counts, then the first few guesses and losses."""
    counts = Counter(finding.kind for finding in findings)
    summary = (
        f"labels: {counts['repaired']} repaired, {counts['guessed']} guessed among several places, "
        f"{counts['left out']} left out; labels.jsonl lists each"
    )
    doubtful = [f"{f.kind}: {f.id}: {f.detail}" for f in findings if f.kind != "repaired"]
    return [summary, *doubtful[:5]] if findings else []


def _usable(examples: Sequence[Example]) -> tuple[list[Example], list[Finding]]:
    readable, faults = [], []
    for example in examples:
        if fault := fault_of(example):
            faults.append(Finding(example.id, "left out", fault))
        else:
            readable.append(example)
    usable, findings = verify(readable)
    return usable, faults + [finding for finding in findings if finding.kind != "located"]


def _is_placed(example: Example) -> bool:
    return all(label.start is not None for label in example.labels or ())
