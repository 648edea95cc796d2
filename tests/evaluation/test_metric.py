import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.data.example import Example, Label
from quoth.errors import DataError
from quoth.evaluation.metric import mark, score


def example(name, *golds):
    return Example(str(name), "?", "context", tuple(map(Label, golds)))


@pytest.mark.parametrize(
    ("golds", "prediction", "exact", "f1"),
    [
        (["The Red Fox"], "red fox!", 1, 1),
        (["red fox"], "a red red hen", 0, 0.4),
        (["hen", "red fox"], "fox", 0, 2 / 3),
        (["fox", "."], "", 0, 0),
        ([], "", 1, 1),
        ([], "the", 1, 1),
        ([], "fox", 0, 0),
        (["“fox”"], "fox", 0, 0),
    ],
)
def test_marks_worked_out_by_hand(golds, prediction, exact, f1):
    result = mark(example(1, *golds), prediction)
    assert (result.exact, result.f1) == pytest.approx((exact, f1))


def test_a_missing_prediction_is_wrong_even_with_no_answer():
    scores = score([example(1), example(2, "fox")], {"2": "hen"}, {"2": 0.1})
    assert (scores["exact"], scores["best_exact"], scores["missing"]) == (0, 0, 1)
    assert scores["AvNA"] == 50


def test_unlabelled_questions_are_not_scored_as_unanswerable():
    with pytest.raises(DataError, match="no label"):
        score([Example("1", "?", "context", None)], {"1": ""})


ROWS = st.tuples(
    st.sampled_from([[], ["red fox"]]),
    st.sampled_from(["red fox", "fox", "hen", "", "the"]),
    st.sampled_from([-1.0, 0.0, 0.2, 0.5, 1.0]),
)


@given(st.lists(ROWS, min_size=1, max_size=12))
def test_the_best_score_is_one_that_its_threshold_gives(rows):
    examples = [example(n, *row[0]) for n, row in enumerate(rows)]
    texts, doubts = ({str(n): row[part] for n, row in enumerate(rows)} for part in (1, 2))
    scores = score(examples, texts, doubts)
    for key in ("exact", "f1"):
        every = [score(examples, texts, doubts, t)[key] for t in (-2, *doubts.values())]
        at_best = score(examples, texts, doubts, scores[f"best_{key}_thresh"])[key]
        assert scores[f"best_{key}"] == pytest.approx(max(every)) == pytest.approx(at_best)
