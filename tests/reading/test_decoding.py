import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.errors import ModelError
from quoth.reading.boundaries import end_of, start_of
from quoth.reading.decoding import Scores, gather
from quoth.reading.tokens import Tokens
from quoth.reading.windows import Window, Windowing


def scored(logits, longest=4, first=True, last=True):
    """A window over the words w00, w01 and so on."""
    count = len(logits) - 1
    offsets = np.array([(4 * n, 4 * n + 3) for n in range(count)])
    context = " ".join(f"w{n:02}" for n in range(count))
    window = Window(np.zeros(1), Tokens(np.zeros(count), offsets), context, first, last)
    windowing = Windowing(max_answer_tokens=longest, overlap=4)
    return window, Scores(window, np.array(logits, np.float32), windowing)


@given(st.integers(1, 40), st.integers(1, 12), st.integers(0, 2**32 - 1))
def test_spans_follow_the_full_matrix(count, longest, seed):
    logits = np.random.default_rng(seed).normal(scale=3, size=(count + 1, 2)).astype(np.float32)
    start, end = (np.exp(logits.astype(float)) / np.exp(logits.astype(float)).sum(axis=0)).T
    legal = [(i, j) for i in range(count) for j in range(i, min(count, i + longest))]
    legal.sort(key=lambda span: -start[span[0] + 1] * end[span[1] + 1])
    _, scores = scored(logits, longest)
    spans = list(scores.spans())
    assert [(span.start // 4, span.end // 4) for span in spans] == legal
    assert [s.probability for s in spans] == pytest.approx(
        [start[i + 1] * end[j + 1] for i, j in legal]
    )
    assert scores.no_answer().probability == pytest.approx(start[0] * end[0])


def test_a_span_at_a_cut_is_left_to_the_neighbouring_window():
    _, scores = scored(np.zeros((9, 2)), longest=2, first=False, last=False)
    places = {(span.start // 4, span.end // 4) for span in scores.spans()}
    assert min(last for _, last in places) == 2
    assert max(first for first, _ in places) == 5


def test_no_answer_is_as_likely_as_in_the_window_that_doubts_it_most():
    sure_of_nothing = scored([[9, 9], *[[0, 0]] * 6], last=False)
    sure_of_answer = scored([[0, 0], *[[0, 0]] * 5, [9, 9]], first=False)
    (reading,) = gather([sure_of_nothing, sure_of_answer])
    assert reading.no_answer == sure_of_answer[1].no_answer()
    assert reading.spans[0].text == "w05"


def test_broken_logits_are_an_error_and_not_an_abstention():
    with pytest.raises(ModelError, match="not finite"):
        scored([[0, 0], [np.nan, 0]])


@pytest.mark.parametrize(
    ("text", "part", "widened"),
    [
        ("in Lisbon's port", "isb", "Lisbon"),
        ("in  Lisbon \n", "  Lisbon ", "Lisbon"),
        ("held in Lisbon每年春天", "Lis", "Lisbon"),
        ("東京都に住む", "京都", "京都"),
        ("서울에서 열린다", "서울", "서울"),
        ("costs $1,250.50 now", "250", "1,250.50"),
        ("in 1987. Then", "987", "1987"),
        ("from 1914-1918", "1914", "1914"),
        ("a cafe\u0301 here", "cafe", "cafe\u0301"),
        ("x" * 300 + "yy" + "x" * 300, "yy", "yy"),
    ],
)
def test_widening(text, part, widened):
    at = text.index(part)
    assert text[start_of(text, at) : end_of(text, at + len(part))] == widened
