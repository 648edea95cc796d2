"""Readings made by hand, or drawn from a model whose true accuracy is known."""

import math

import numpy as np

from quoth.data.example import Example, Label
from quoth.evaluation.saved import Saved, checksum, write_saved
from quoth.reading.deciding import RAW
from quoth.reading.spans import Reading, Span

CONTEXT = "Oslo Lima Rome Bern Riga Kiev"


def reading(no_answer, context=CONTEXT, **probabilities):
    def span(text, probability):
        start = context.index(text)
        return Span(text, start, start + len(text), probability, math.log(probability))

    ranked = sorted(probabilities.items(), key=lambda item: -item[1])
    return Reading(tuple(span(*item) for item in ranked), span("", no_answer))


def shy_and_overconfident(count, seed=0, question="Where is number {}?"):
    """The model triples its log-odds, and leans by 4 more towards "no answer"."""
    chance, examples, readings = np.random.default_rng(seed), [], []
    for number, odds in enumerate(chance.normal(scale=2.5, size=count)):
        labels = (Label("Oslo", 0),) if chance.random() < 1 / (1 + math.exp(-odds)) else ()
        context = f"{CONTEXT} {number}"
        examples.append(
            Example(f"{seed}-{number}", question.format(number), context, labels, f"d{number % 10}")
        )
        claimed = 1 / (1 + math.exp(4 - 3 * odds))
        readings.append(reading(1 - claimed + 1e-12, Oslo=claimed))
    return examples, readings


def save_candidates(path, examples, readings, decider=RAW, members=()):
    by_id = {example.id: own for example, own in zip(examples, readings, strict=True)}
    saved = Saved(path.name, decider, members, by_id, {e.id: checksum(e) for e in examples})
    write_saved(path, saved)
    return path
