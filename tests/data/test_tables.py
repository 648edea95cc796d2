import csv
import io
from datetime import datetime, time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.data.cells import defuse, restore
from quoth.data.labelled import read_examples
from quoth.errors import DataError, InputError

CONTEXT = 'Zoë said: “NA; None”,\r\n"007" or 1.50\tin 3/4.'
ANSWERS = ["Zoë", "NA", "None", "007", "1.50", "3/4", ""]


def saved(path, rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def answers(path, **choices):
    return ["".join(label.text for label in e.labels) for e in read_examples(path, choices)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_sheet_as_people_save_it(tmp_path, delimiter, encoding):
    rows = [["Our labels, May; draft"], [], [" QUESTION", "Passage", "Answer Text"], ["", "", ""]]
    rows += [["Who?", CONTEXT, answer] for answer in ANSWERS]
    path = saved(tmp_path / "a.csv", [*rows, []], encoding, delimiter=delimiter)
    assert answers(path) == ANSWERS
    assert {(e.question, e.context) for e in read_examples(path)} == {("Who?", CONTEXT)}
    assert read_examples(path)[0].place == "row 5"


def test_a_windows_letter_far_down_a_long_file(tmp_path):
    rows = [["question", "context", "answer"], *[["Who?", "x" * 999, "x"]] * 1200]
    path = saved(tmp_path / "a.csv", [*rows, ["Who?", CONTEXT, "Zoë"]], "cp1252")
    assert answers(path)[-1] == "Zoë"


def test_tabs_with_no_quoting(tmp_path):
    (tmp_path / "a.tsv").write_text(
        'question\tcontext\n"Tern" is what?\t"Tern is a boat.\nWho?\tAda\n'
    )
    assert [e.context for e in read_examples(tmp_path / "a.tsv")] == ['"Tern is a boat.', "Ada"]


@pytest.mark.parametrize(
    ("stored", "written"),
    [
        (1987, "1987"),
        (1250.5, "1,250.50"),
        (0.07, "7%"),
        (7, "007"),
        (True, "true"),
        (datetime(2021, 3, 4), "4 March 2021"),
        (datetime(2021, 3, 4), "March 4th, 2021"),
        (datetime(2021, 3, 1), "March 2021"),
        (time(6, 30), "6:30"),
    ],
)
def test_an_answer_that_excel_converted_is_found_as_written(tmp_path, stored, written):
    rows = [["Title"], [], ["Question", "Context", "Answer"], ["?", f"It is {written} now", stored]]
    assert answers(workbook(tmp_path / "a.xlsx", Notes=[["Hello"]], Labels=rows)) == [written]


def test_what_is_ambiguous_is_asked_about(tmp_path):
    path = saved(tmp_path / "a.csv", [["question", "context", "passage", "answer"], "?abc"])
    with pytest.raises(DataError, match=r"both 'context' and 'passage'.*--column context="):
        read_examples(path)
    assert read_examples(path, {"context": "Passage"})[0].context == "b"
    path = saved(tmp_path / "b.csv", [["Frage", "Absatz", "Antwort"], "?aa"])
    with pytest.raises(DataError, match="no 'question' among 'Frage', 'Absatz'"):
        read_examples(path)
    assert answers(path, question="Frage", context="Absatz", answer="Antwort") == ["a"]
    with pytest.raises(InputError, match="no role 'qestion'"):
        read_examples(path, {"qestion": "Frage"})


def test_two_sheets_of_questions(tmp_path):
    header = ["question", "context", "answer"]
    path = workbook(tmp_path / "a.xlsx", One=[header, [*"?aa"]], Two=[header, [*"?bb"]])
    with pytest.raises(DataError, match="--column sheet="):
        read_examples(path)
    assert answers(path, sheet="Two") == ["b"]


def test_a_row_that_would_be_misread_is_a_fault(tmp_path):
    rows = 'question,context,answer\nWho?,Ada,Ada\nWho?,Bo, Cy,Cy\nWho?,"Di,Di\nWho?,Eve,Eve\n'
    (tmp_path / "a.csv").write_text(rows)
    good, spilt, unclosed = read_examples(tmp_path / "a.csv")
    assert not good.fault and "more cells" in spilt.fault and "lines 4 to 5" in unclosed.fault


@pytest.mark.parametrize(
    "header", ["file,Who?,who?", "file,Who?,a\tquestion\tcontext\tb\tc\t,Why?"], ids=repr
)
def test_odd_headers_of_a_table_of_fields(tmp_path, header):
    (tmp_path / "a.txt").write_text("Ada")
    (tmp_path / "a.csv").write_text(f"{header}\na.txt,Ada,\tWho?\tAda\n")
    assert [(e.question, e.context) for e in read_examples(tmp_path / "a.csv")] == [("Who?", "Ada")]


@given(st.text("=+-@'\t\r 1a", max_size=5))
def test_no_cell_is_a_formula_and_each_reads_back(text):
    cell = defuse(text)
    assert restore(cell) == text
    assert not cell.lstrip(" ").startswith(tuple("=+@\t\r-")) or float(cell) < 0
