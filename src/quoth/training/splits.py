"""Shapes the user's labelled questions into a training set and a dev set."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from quoth.data.example import Example, Label
from quoth.documents.sentences import sentence_around
from quoth.errors import DataError
from quoth.evaluation.metric import answer_words

DEV_SHARE = 0.1
LEAST_DEV, MOST_DEV = 50, 2000
# Longer dev contexts are cut to an excerpt, or each evaluation would outlast the training.
LONG_CONTEXT, EXCERPT = 6000, 2400
_PASSAGES_TRIED = 20


def hold_out(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Training and dev sets that share no document, or, if there are too few, no context."""
    wanted = min(max(DEV_SHARE * len(examples), LEAST_DEV), MOST_DEV, len(examples) / 4)
    # A passage that was filed under two titles still belongs to one side.
    first_filed: dict[str, str] = {}
    documents = [first_filed.setdefault(e.context, e.document) for e in examples]
    for keys in (documents, [e.context for e in examples]):
        sizes: dict[str, int] = defaultdict(int)
        for key in keys:
            sizes[key] += 1
        held, count = set(), 0
        for key in random.Random(seed).sample(list(sizes), len(sizes)):
            if count < wanted and count + sizes[key] <= min(2 * wanted + 1, len(examples) / 2):
                held.add(key)
                count += sizes[key]
        if not held and len(sizes) > 1:
            held = {min(sizes, key=sizes.__getitem__)}
        if held:
            train = [e for e, key in zip(examples, keys, strict=True) if key not in held]
            return train, [e for e, key in zip(examples, keys, strict=True) if key in held]
    raise DataError("all the questions share one context, so none can be held out; give --dev")


def invent_no_answers(examples: Sequence[Example], share: float, seed: int) -> list[Example]:
    """Unanswerable questions to bring those of a set up to `share` for each answerable one.

    Each is a real question put to another passage, chosen for the words they have in common. It
    is never put to a passage that holds its answer or that it was also asked of: "Who is the
    tenant?" has an answer in every lease. Failing all else, its own passage serves without the
    sentences that answer it.
    """
    answerable = [example for example in examples if example.labels]
    wanted = round(share * len(answerable)) - (len(examples) - len(answerable))
    if wanted <= 0:
        return []
    chance = random.Random(seed)
    passages = list(dict.fromkeys(example.context for example in examples))
    asked_of = defaultdict(set)
    for example in answerable:
        asked_of[tuple(answer_words(example.question))].add(example.context)

    invented = []
    for example in chance.sample(answerable, min(wanted, len(answerable))):
        words = answer_words(example.question)
        tried = chance.sample(passages, min(_PASSAGES_TRIED, len(passages)))
        others = [
            _excerpt(passage, chance)[1]
            for passage in tried
            if passage not in asked_of[tuple(words)]
            and not any(label.text.lower() in passage.lower() for label in example.labels or ())
        ]
        if others:
            context = max(others, key=lambda text: len(set(words) & set(answer_words(text))))
        else:
            context = _excerpt(_without_answers(example), chance)[1]
        if answer_words(context):
            invented.append(
                replace(example, id=f"{example.id}#invented", context=context, labels=())
            )
    return invented


def shorten(example: Example, seed: int) -> Example:
    """The example itself or, if its context is long, an excerpt that holds its first label."""
    if len(example.context) <= LONG_CONTEXT:
        return example
    labels = example.labels or ()
    chance = random.Random(f"{seed} {example.question}")
    offset, context = _excerpt(example.context, chance, labels[0] if labels else None)
    moved = tuple(Label(label.text, (label.start or 0) - offset) for label in labels)
    inside = (a for a in moved if 0 <= (a.start or 0) <= len(context) - len(a.text))
    return replace(example, context=context, labels=tuple(inside))


def _excerpt(text: str, chance: random.Random, around: Label | None = None) -> tuple[int, str]:
    """Whole sentences from a random place, and where they start."""
    if len(text) <= EXCERPT:
        return 0, text
    if around is None:
        start = chance.randrange(len(text) - EXCERPT)
        end = start + EXCERPT
    else:
        at = around.start or 0
        start = max(0, at - chance.randrange(max(1, EXCERPT - len(around.text))))
        end = min(len(text), max(start + EXCERPT, at + len(around.text)))
    start, end = sentence_around(text, start, end)
    return start, text[start:end]


def _without_answers(example: Example) -> str:
    text = example.context
    pattern = re.compile("|".join(re.escape(a.text) for a in example.labels or ()), re.IGNORECASE)
    while match := pattern.search(text):
        start, end = sentence_around(text, *match.span())
        text = text[:start] + text[end:]
    return text
