import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.documents.passages import LONGEST, split_passages
from quoth.documents.ranking import Ranker
from quoth.documents.shelf import Shelf

PIECES = ["word ", "Word. ", "\n", "\n\n", "\r\n\r\n", " ", "港", "。", "🚢", "x", "\f", "Dr. A"]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 400)), max_size=25).map(
    lambda runs: "".join(piece * count for piece, count in runs)
)
PARAGRAPH = "The boats leave the north pier every hour, and they are white. " * 6


@given(TEXTS)
def test_passages_hold_everything_and_are_neither_blank_nor_long(text):
    covered = 0
    for start, end in split_passages(text):
        assert not text[covered:start].strip()
        assert 0 < end - start <= LONGEST and text[start:end] == text[start:end].strip()
        covered = max(covered, end)
    assert not text[covered:].strip()


@given(st.lists(TEXTS.filter(str.strip), min_size=1, max_size=3))
def test_no_passage_crosses_from_one_text_to_the_next(texts):
    shelf = Shelf(texts)
    for start, end in shelf.passages:
        assert shelf.locate(start)[0] == shelf.locate(end - 1)[0]
        assert shelf.text_at((start, end)) == "".join(texts)[start:end]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_heading_stays_with_its_paragraph(ending):
    parts = [f"Part {number}{ending * 2}{PARAGRAPH.strip()}" for number in range(6)]
    text = (ending * 2).join(parts)
    assert [text[start:end] for start, end in split_passages(text)] == parts


@pytest.mark.parametrize("unit", ["Boat {} leaves at noon. ", "{}号の船は正午に出ます。", "w{} "])
def test_a_long_paragraph_is_cut_so_that_any_short_span_is_whole_somewhere(unit):
    text = "".join(map(unit.format, range(600))).strip()
    passages = list(split_passages(text))
    for at in range(0, len(text) - 25, 7):
        assert any(start <= at and at + 25 <= end for start, end in passages)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Who repairs the engines?", "An engine is repaired by Bo.", "Who is the one? Who? The"),
        ("Where is the CAFE?", "The café is upstairs.", "The cabin is upstairs."),
        ("What is art?", "Art is long.", "The start of the party is an artery."),
        ("渡轮什么时候开始运营？", "渡轮于1987年开始运营。", "灯塔建于1902年，是白色的。"),
        ("เรือออกกี่โมง", "เรือออกเวลาหกโมงเช้า", "ประภาคารสร้างขึ้นนานแล้ว"),
        ("여객선은 언제 출발합니까?", "여객선이 여섯 시에 출발한다.", "등대는 오래되었다."),
        ("Когда отходит паром?", "Паромы отходят в шесть.", "Маяк построен давно."),
        ("नौका कब चलती है?", "नौका छह बजे चलती है।", "प्रकाशस्तंभ पुराना है।"),
    ],
)
def test_ranking_in_any_script(question, right, wrong):
    assert Ranker([wrong, wrong, right, wrong]).rank(question, 2).order[0] == 2


@given(st.text(max_size=30), st.lists(st.text(min_size=1, max_size=200), min_size=1, max_size=4))
def test_any_question_ranks_any_passages(question, passages):
    ranking = Ranker(passages).rank(question, 9)
    assert sorted(ranking.order) == list(range(len(passages)))
    assert ranking.scores == sorted(ranking.scores, reverse=True)
    assert 0 <= ranking.strength <= 1 + 1e-9
