import json

from quoth.data.labelled import read_examples
from tests.support.commands import assert_refused, run, run_json

LABELS = """question,context,answer,answer_start
Where?,In Oslo now,Oslo,3
Where now?,In Oslo now,Oslo,5
Whither?,In Oslo now,Rome,
where ?,In Oslo now,Oslo,3
Who?,In Lima now,,
,In Lima now,Lima,3
"""


def test_counts_problems_and_the_repaired_set(tmp_path):
    (data := tmp_path / "labels.csv").write_text(LABELS)
    found = run_json("check", data, "--out", tmp_path / "repaired.jsonl")
    counts = {"questions": 6, "answerable": 4, "repaired": 1, "unplaceable": 1, "duplicates": 1}
    assert found.items() >= counts.items()
    assert [(problem["place"], problem["kind"]) for problem in found["problems"]] == [
        *[("row 3", "repaired"), ("row 4", "unplaceable")],
        *[("row 5", "duplicate"), ("row 7", "unusable")],
    ]
    starts = [[a.start for a in e.labels] for e in read_examples(tmp_path / "repaired.jsonl")]
    assert starts == [[3], [3], [3], []]
    assert "row 4 (id question-3): unplaceable: 'Rome' is not in" in run("check", data).stdout
    assert_refused(run("check", data, "--out", data), "overwrite")


def test_overlap_with_a_second_file(tmp_path):
    (tmp_path / "a.csv").write_text(LABELS)
    (tmp_path / "b.json").write_text(json.dumps([{"question": "WHO", "context": "In  Lima now"}]))
    assert run_json("check", tmp_path / "a.csv", tmp_path / "b.json")["overlap"] == {
        "questions": ["question-5"],
        "contexts": ["question-5", "question-6"],
    }


def test_the_shifted_answers_of_real_sets_are_placed(squad_dir, tmp_path):
    found = run_json("check", squad_dir / "other/covid-qa.json.gz", "--out", tmp_path / "a.json")
    assert (found["questions"], found["repaired"], found["unplaceable"]) == (1380, 234, 0)
    again = run_json("check", tmp_path / "a.json")
    assert (again["questions"], again["repaired"]) == (1380, 0)
    ace = [run_json("check", path) for path in squad_dir.glob("other/ace-whqa-*.json")]
    assert [sum(own[key] for own in ace) for key in ("repaired", "unplaceable")] == [203, 1]
