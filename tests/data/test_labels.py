import pytest

from quoth.data.example import Example, Label
from quoth.data.labelled import read_examples
from quoth.data.labels import verify


@pytest.mark.parametrize(
    ("context", "label", "placed", "kind"),
    [
        ("in Oslo now", Label("Oslo", 3), Label("Oslo", 3), None),
        ("in Oslo now", Label(" Oslo ", 2), Label("Oslo", 3), None),
        ("🎉 in Oslo", Label("Oslo", 6), Label("Oslo", 5), "repaired"),
        ("in Oslo now", Label("Oslo"), Label("Oslo", 3), "located"),
        ("By 2030 there were 30", Label("30", 4), Label("30", 19), "repaired"),
        ("It was 1.30 or 30.", Label("30"), Label("30", 15), "located"),
        ("the start of art", Label("art", 5), Label("art", 13), "repaired"),
        ("in Jordan's west", Label("Jordans"), Label("Jordan's", 3), "repaired"),
        ("two boats", Label("boat"), Label("boat", 4), "located"),
        ("他住在東京都", Label("東京"), Label("東京", 3), "located"),
        ("in New\r\nYork", Label("new york"), Label("New\r\nYork", 3), "repaired"),
        ("at Ada’s cafe\u0301", Label("Ada's café"), Label("Ada’s cafe\u0301", 3), "repaired"),
        ("Oslo, Rome and Oslo", Label("Oslo", 13), Label("Oslo", 15), "guessed"),
        ("Oslo, Rome and Oslo", Label("Oslo"), Label("Oslo", 0), "guessed"),
        ("By 2030", Label("30"), None, "left out"),
        ("in Oslo", Label("Rome", 3), None, "left out"),
        ("in Oslo", Label(" ", 2), None, "left out"),
    ],
)
def test_placing_a_label(context, label, placed, kind):
    usable, findings = verify([Example("1", "?", context, (label,))])
    assert [example.labels for example in usable] == ([(placed,)] if placed else [])
    assert [finding.kind for finding in findings] == ([kind] if kind else [])


def test_unanswerable_is_kept_and_unlabelled_is_not():
    usable, findings = verify([Example("none", "?", "x", ()), Example("unknown", "?", "x", None)])
    assert ([e.id for e in usable], [f.id for f in findings]) == (["none"], ["unknown"])


@pytest.mark.parametrize(
    ("name", "shifted", "absent"),
    [("covid-qa.json.gz", 234, 0), ("ace-whqa-has-answer.json", 204, 1)],  # "two days": "two-day"
)
def test_real_shifted_answers_are_placed(squad_dir, name, shifted, absent):
    examples = read_examples(squad_dir / "other" / name)
    usable, findings = verify(examples)
    assert (len(usable), len(findings)) == (len(examples) - absent, shifted)
    assert all(e.context.startswith(a.text, a.start) for e in usable for a in e.labels)
