import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth.data.example import Example, Label
from quoth.reading.boundaries import end_of, start_of
from quoth.reading.windows import Windowing, cut_windows
from quoth.reading.words import WordTokenizer
from quoth.training.batches import Plan, passes
from quoth.training.targets import NO_ANSWER, label_windows
from tests.reading.test_windows import KINDS, SPACES, WORDS, tokenizer_of

PLAIN = WordTokenizer([])
NARROW = Windowing(window=20, overlap=4)


def question(words, answer_at=None, answer_words=1):
    labels = () if answer_at is None else (Label(" ".join("a" * answer_words), 2 * answer_at),)
    (items,) = label_windows([Example("1", "Who?", "a " * words, labels)], PLAIN, NARROW)
    return items


@pytest.mark.parametrize("kind", [*KINDS, "words"])
@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(SPACES)), min_size=1), st.data())
def test_a_target_decodes_to_its_label_in_the_windows_that_ask_reads(kind, parts, data):
    tokenizer, windowing = (
        PLAIN if kind == "words" else tokenizer_of(kind),
        Windowing(window=44, overlap=20),
    )
    index = data.draw(st.integers(0, len(parts) - 1))
    context, start = "".join(map("".join, parts)), len("".join(map("".join, parts[:index])))
    example = Example("1", "Where?", context, (Label(parts[index][0], start),))
    (items,) = label_windows([example], tokenizer, windowing)
    asked = cut_windows(tokenizer, windowing, "Where?", context)
    assert [i.window.tokens.ids.tolist() for i in items] == [w.tokens.ids.tolist() for w in asked]
    spans = {
        (
            start_of(context, item.window.tokens.offsets[item.target[0] - 1, 0]),
            end_of(context, item.window.tokens.offsets[item.target[1] - 1, 1]),
        )
        for item in items
        if item.target != NO_ANSWER
    }
    assert spans == {(start, start + len(parts[index][0]))}


def test_an_answer_that_no_window_holds_is_not_trained_as_no_answer():
    too_long = question(60, answer_at=10, answer_words=25)
    assert Plan([too_long], batch_size=4, empty_windows=3, seed=0).windows == 0


def test_empty_windows_are_few_and_drawn_anew_each_epoch():
    plan = Plan(
        [question(2000, answer_at=10), question(2000)], batch_size=8, empty_windows=2, seed=0
    )
    epochs = [plan.batch(step) for step in range(5)]
    assert all(
        sorted(item.target == NO_ANSWER for item in e) == [False, *[True] * 4] for e in epochs
    )
    assert len({id(item) for epoch in epochs for item in epoch}) > 12


def test_an_epoch_has_every_window_once_with_little_padding():
    questions = [question(1 + number % 20) for number in range(999)]
    plan, again = (Plan(questions, batch_size=8, empty_windows=1, seed=3) for _ in range(2))
    batches = [plan.batch(step) for step in range(plan.steps_per_epoch)]
    assert sorted(id(item) for batch in batches for item in batch) == sorted(
        id(q[0]) for q in questions
    )
    assert sum(len(b) * len(b[-1]) for b in batches) < 1.1 * sum(len(q[0]) for q in questions)
    assert list(map(id, again.batch(77))) == list(map(id, batches[77]))


@given(st.lists(st.integers(1, 50), min_size=1), st.integers(1, 200))
def test_passes_fit_their_budget_and_lose_nothing(lengths, budget):
    items = ["x" * length for length in sorted(lengths)]
    groups = list(passes(items, budget))
    assert [item for group in groups for item in group] == items
    assert all(len(group) == 1 or len(group) * len(group[-1]) <= budget for group in groups)
