import csv

import openpyxl
import pytest

from quoth import QuothWarning
from quoth.data.labelled import read_examples
from tests.support.commands import assert_refused, run, run_json, start, wait_for_rows
from tests.support.files import write_contracts

RENT, PETS = "How much is the monthly rent?", "Which pets are allowed?"

pytestmark = pytest.mark.usefixtures("fast")


@pytest.fixture
def asking(tmp_path):
    (tmp_path / "fields.txt").write_text(f"{RENT}\n{PETS}\n")
    folder = write_contracts(tmp_path / "in")
    return "ask", "--questions", tmp_path / "fields.txt", folder, "--each", "--out"


def test_a_row_for_each_file(asking, tmp_path):
    result = run(*asking, tmp_path / "out.csv")
    assert result.returncode == 0 and "2 files were not read" in result.stderr
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row[RENT] for row in rows] == [f"9{n}0 euros" for n in "1234"] + ["", ""]
    assert [row[PETS] for row in rows] == [""] * 6
    assert [row[f"{RENT} [page]"] for row in rows[:2]] == ["", "2"]
    assert float(rows[0][f"{PETS} [confidence]"]) > 0.5 and not rows[0][f"{PETS} [review]"]
    for row, problem in zip(rows[4:], ("encrypted", "scan"), strict=True):
        assert problem in row["problem"]
        assert (row[f"{RENT} [confidence]"], row[f"{RENT} [review]"]) == ("", "yes")


def test_a_corrected_sheet_is_a_labelled_file(asking, tmp_path):
    out = tmp_path / "out.xlsx"
    assert run(*asking, out).returncode == 0
    book = openpyxl.load_workbook(out)
    book.active["B2"] = 910  # as a spreadsheet stores what is typed
    book.save(out)
    with pytest.warns(QuothWarning, match="never read"):
        examples = read_examples(out)
    assert [e.labels[0].text for e in examples[:4:2]] == ["910", "920 euros"]
    assert [e.labels for e in examples if e.question == PETS] == [()] * 4
    counts = run_json("check", out)
    assert (counts["questions"], counts["answerable"], counts["unplaceable"]) == (8, 4, 0)


def test_a_killed_job_resumes(asking, tmp_path):
    for number in range(150):
        (tmp_path / f"in/z{number:03}.txt").write_text(f"The monthly rent is {number} euros.")
    out = tmp_path / "out.csv"
    with start(*asking, out) as job:
        wait_for_rows(out, 5)
        job.kill()
    assert not out.exists()
    assert_refused(run(*asking, out), "--resume")
    assert_refused(run(*asking, out, "--resume", "--always-answer"), "--always-answer changed")
    assert run(*asking, out, "--resume").returncode == 0
    assert run(*asking, tmp_path / "unbroken.csv").returncode == 0
    assert out.read_bytes() == (tmp_path / "unbroken.csv").read_bytes()


def test_the_table_never_replaces_a_document(asking, tmp_path):
    (tmp_path / "in/prices.csv").write_text("mine")
    assert_refused(run(*asking, tmp_path / "in/prices.csv"), "overwrite")
