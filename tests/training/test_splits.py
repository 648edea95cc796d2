from dataclasses import replace

import pytest

from quoth.data.example import Example, Label
from quoth.errors import DataError
from quoth.training.splits import hold_out, invent_no_answers, shorten


def labelled(number, question, context, answer, document=None):
    labels = (Label(answer, context.index(answer)),)
    return Example(str(number), question, context, labels, document or f"doc{number}")


def harbours(count):
    return [
        labelled(
            n, f"Who built pier {n}?", f"Pier {n} was built by Firm{n}X.", f"Firm{n}X", f"d{n // 5}"
        )
        for n in range(count)
    ]


def test_held_out_documents_are_whole():
    train, dev = hold_out(harbours(1000), seed=0)
    assert (len(train), len(dev)) == (900, 100)
    assert not {e.document for e in train} & {e.document for e in dev}


def test_one_document_is_split_by_context_and_one_context_not_at_all():
    train, dev = hold_out([replace(e, document="only") for e in harbours(20) * 2], seed=0)
    assert train and dev and not {e.context for e in train} & {e.context for e in dev}
    with pytest.raises(DataError, match="--dev"):
        hold_out(harbours(1) * 9, seed=0)


def test_invented_questions_use_other_passages_without_the_answer():
    examples = harbours(30)
    invented = invent_no_answers(examples, 0.33, seed=0)
    own = {example.question: example.context for example in examples}
    assert len(invented) == 10
    assert all(
        e.labels == () and e.context in set(own.values()) - {own[e.question]} for e in invented
    )
    assert invent_no_answers(examples + invented, 0.33, seed=0) == []


def test_a_question_asked_of_every_passage_is_not_called_unanswerable_in_one():
    leases = [
        labelled(
            n, "Who is the tenant?", f"Rent is due monthly. The tenant is P{n}. No pets.", f"P{n}"
        )
        for n in range(9)
    ]
    invented = invent_no_answers(leases, 0.33, seed=0)
    assert [" ".join(e.context.split()) for e in invented] == ["Rent is due monthly. No pets."] * 3


@pytest.mark.parametrize("before", [0, 300, 999])
def test_an_excerpt_keeps_its_answer(before):
    context = "It rained all day. " * before + "Ada came. " + "It was cold. " * (999 - before)
    short = shorten(labelled(1, "Who came?", context, "Ada"), seed=0)
    assert len(short.context) < 3000
    assert short.context[short.labels[0].start :].startswith("Ada came.")
