import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.errors import InputError
from quoth.reading.deciding import RAW
from quoth.reading.decoding import gather
from quoth.reading.rules import Rule, ballot
from tests.reading.test_decoding import scored
from tests.support.readings import reading


def shares(combined):
    return {span.text: span.probability for span in (*combined.spans, combined.no_answer)}


@given(st.integers(1, 5), st.integers(1, 20), st.integers(0, 2**32 - 1))
def test_max_pair_equals_the_full_matrix_definition(members, words, seed):
    logits = (
        np.random.default_rng(seed).normal(scale=3, size=(members, words + 1, 2)).astype(np.float32)
    )
    logits[:, 0] += 2
    p = np.exp(logits.astype(float)) / np.exp(logits.astype(float)).sum(axis=1, keepdims=True)
    matrix = np.tril(np.triu((p[:, :, None, 0] * p[:, None, :, 1]).max(axis=0)), 3)
    matrix[0, 1:] = 0
    first, last = np.unravel_index(matrix.argmax(), matrix.shape)
    answer = RAW.decide(Rule("max-pair").combine([next(gather([scored(own)])) for own in logits]))
    assert (answer.start, answer.end) == ((4 * first - 4, 4 * last - 1) if first else (0, 0))
    assert answer.confidence == pytest.approx(matrix.max())


def test_a_ballot_is_five_answers_with_no_answer_among_them():
    votes = ballot(reading(0.01, Oslo=0.3, Lima=0.1, Rome=0.05, Bern=0.04, Riga=0.03))
    wanted = {"Oslo": 0.6, "Lima": 0.2, "Rome": 0.1, "Bern": 0.08, "": 0.02}
    assert {span.text: span.probability for span in votes} == pytest.approx(wanted)


def test_a_vote_finds_the_answer_that_each_member_puts_second():
    members = [reading(0.5, Oslo=0.4, Lima=0.1), reading(0.1, Rome=0.5, Oslo=0.4)]
    combined = Rule("vote").combine(members)
    assert shares(combined) == pytest.approx({"Oslo": 0.4, "": 0.3, "Rome": 0.25, "Lima": 0.05})
    assert [RAW.decide(r).text for r in (*members, combined)] == ["", "Rome", "Oslo"]


def test_weights_can_turn_a_vote():
    members = [*[reading(0.2, Oslo=0.8)] * 2, *[reading(0.75, Oslo=0.25)] * 2]
    assert RAW.decide(Rule("vote").combine(members)).text == "Oslo"
    weighted = Rule("vote", (1, 1, 2, 2)).combine(members)
    assert shares(weighted) == pytest.approx({"Oslo": 2.6 / 6, "": 3.4 / 6})
    assert not RAW.decide(weighted)


def test_votes_are_added_by_text_and_placed_by_the_strongest():
    members = [reading(0.4, "Oslo and more", Oslo=0.6), reading(0.1, "and more Oslo", Oslo=0.9)]
    answer = RAW.decide(Rule("vote").combine(members))
    assert (answer.start, answer.confidence) == (9, pytest.approx(0.75))


@pytest.mark.parametrize(
    ("cut_off", "asked", "text"), [(0.5, 1, "Oslo"), (0.7, 2, ""), (0.9, 3, "Rome")]
)
def test_a_cascade_stops_at_the_first_sure_member(cut_off, asked, text):
    members = [reading(0.1, Oslo=0.5), reading(0.8, Lima=0.1), reading(0.1, Rome=0.85)]
    combined = Rule("cascade", cut_off=cut_off).combine(members)
    assert (len(combined.members), RAW.decide(combined).text) == (asked, text)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule("vote", (1, 2, 3)), "3 weights for 2 members"),
        (Rule("vote", (1, -1)), "not negative"),
        (Rule("vote", (0, 0)), "not all 0"),
        (Rule("vote", (1, float("nan"))), "finite"),
        (Rule("max-pair", (1, 2)), "no weights"),
        (Rule("vote", cut_off=0.5), "no cut-off"),
        (Rule("average"), "max-pair, vote, cascade"),
    ],
)
def test_rules_that_make_no_sense(rule, message):
    with pytest.raises(InputError, match=message):
        rule.check(2)
