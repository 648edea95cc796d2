import itertools
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import quoth
from quoth.data.labelled import read_examples
from quoth.evaluation.metric import score
from quoth.reading.reader import Reader

CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_text().splitlines()))
FERRY = Path(__file__).parents[2].joinpath("examples/ferry.txt").read_text(encoding="utf-8")
QUESTIONS = ["When did the service begin?", "How long is the crossing?", "Who designed the ferry?"]


@pytest.mark.filterwarnings("ignore:a long question")
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_cases_that_other_readers_fail(fast, case):
    if case["expect"] == "error":
        with pytest.raises(quoth.InputError):
            fast.ask(case["question"], case["context"])
        return
    answer = fast.ask(case["question"], case["context"])
    assert answer.text == case["expect"] == case["context"][answer.start : answer.end]
    assert bool(answer) == bool(case["expect"])
    assert 0 <= answer.confidence <= 1


def test_the_default_is_int8_and_scores_as_published(fast, squad_dir):
    examples = read_examples(squad_dir / "squad2-dev.json")[::60]
    answers = fast.ask_many((example.question, example.context) for example in examples)
    predictions = {e.id: answer.text for e, answer in zip(examples, answers, strict=True)}
    assert fast.precision == "int8"
    assert score(examples, predictions)["f1"] > 75


def test_abstention_can_be_moved_or_turned_off(fast):
    assert not fast.ask(QUESTIONS[2], FERRY)
    forced = fast.ask(QUESTIONS[2], FERRY, always_answer=True)
    assert forced and forced.no_answer_probability > fast.decider.threshold
    assert fast.ask(QUESTIONS[2], FERRY, threshold=forced.no_answer_probability) == forced
    assert not fast.ask(QUESTIONS[0], FERRY, threshold=0)


def test_how_a_text_was_saved_changes_nothing(fast):
    clean = fast.ask(QUESTIONS[1], FERRY)
    for text in (FERRY.replace("\n", "\r\n"), "\ufeff" + FERRY, FERRY.replace(" ", " \u00a0")):
        answer = fast.ask(QUESTIONS[1], text)
        assert (answer.text.split(), answer.confidence) == (["25", "minutes"], clean.confidence)


def test_an_answer_is_whole_wherever_the_windows_are_cut(fast):
    narrow = Reader(fast.model.rewindowed(window=64, overlap=24))
    for filler in range(34, 54, 2):
        context = "la " * filler + ". The ship was named the Star of the Northern Isles. It sank."
        answer = narrow.ask("What was the ship named?", context)
        assert answer.text.removeprefix("the ") == "Star of the Northern Isles"


def test_a_long_question_is_cut_with_a_note(fast):
    with pytest.warns(quoth.QuothWarning, match="first 64 tokens"):
        assert fast.ask(QUESTIONS[0] + " Tell me." * 5_000, FERRY, always_answer=True)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_neither_threads_nor_other_questions_change_an_answer(precision):
    pairs = [(question, FERRY[:size]) for question in QUESTIONS for size in (150, 999)]
    one, three = (quoth.load(precision=precision, threads=threads) for threads in (1, 3))
    alone = [one.ask(*pair) for pair in pairs]
    assert [three.ask(*pair) for pair in pairs] == alone
    assert list(three.ask_many(pairs[::-1])) == alone[::-1]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda pair: three.ask(*pair), pairs)) == alone


def test_candidates_are_distinct_separate_and_stable(fast):
    context = FERRY * 3  # several windows, and every wording three times
    many = fast.candidates(QUESTIONS[0], context, top_k=40)
    assert len({" ".join(c.text.lower().split()) for c in many}) == 40
    assert all(context[c.start : c.end] == c.text == c.text.strip() != "" for c in many)
    in_place = sorted(many, key=lambda c: c.start)
    assert all(a.end <= b.start for a, b in itertools.pairwise(in_place))
    assert all(a.confidence >= b.confidence for a, b in itertools.pairwise(many))
    assert fast.candidates(QUESTIONS[0], context, top_k=3) == many[:3]
    assert fast.ask(QUESTIONS[0], context) == many[0]


def test_candidates_end_when_the_context_is_used_up(fast):
    assert [c.text for c in fast.candidates("Who?", "Ada", top_k=5)] == ["Ada"]
    words = fast.candidates("When did it start?", "The ferry started in 1987", top_k=9)
    assert sorted(c.text for c in words) == ["1987", "The", "ferry", "in", "started"]


def test_ask_many_is_lazy(tiny_bert):
    taken = itertools.count()
    answers = quoth.load(tiny_bert, threads=2).ask_many(("Who?", f"Ada {n}") for n in taken)
    assert len(list(itertools.islice(answers, 5))) == 5
    assert next(taken) < 20


def test_answers_before_a_bad_pair_are_not_lost(tiny_bert):
    answers = quoth.load(tiny_bert, threads=2).ask_many([("Who?", "Ada")] * 5 + [("Who?", " ")])
    assert len(list(itertools.islice(answers, 5))) == 5
    with pytest.raises(quoth.InputError, match="context is blank"):
        next(answers)


def test_memory_does_not_grow_with_the_windows(tiny_bert):
    reader = quoth.load(tiny_bert)

    def peak(copies):
        context = FERRY * copies
        tracemalloc.start()
        reader.ask("Who?", context, read_all=True)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(400) < 1.3 * peak(100)


def test_a_context_with_no_tokens_has_no_answer(tiny_bert):
    assert not quoth.load(tiny_bert).ask("Who?", "\u200b\x00", always_answer=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.ask(b"Who?", "Ada"), "question is bytes"),
        (lambda r: r.ask("Who?", float("nan")), "context is float"),
        (lambda r: r.ask("Who\ud800?", "Ada"), "U\\+D800"),
        (lambda r: r.ask("Who?", "Ada", threshold=float("nan")), "from 0 to 1"),
        (lambda r: r.ask("Who?", "Ada", threshold=0.3, always_answer=True), "only one"),
        (lambda r: r.candidates("Who?", "Ada", top_k=0), "at least 1"),
        (lambda r: r.candidates("Who?", "Ada", top_k=10**9), "at most 1000"),
        (lambda r: list(r.ask_many(["ab"])), "pair"),
        (lambda r: list(r.ask_many([{"question": "Who?", "context": "Ada"}])), "pair"),
    ],
)
def test_bad_input_names_its_cause(fast, call, message):
    with pytest.raises(quoth.InputError, match=message):
        call(fast)
