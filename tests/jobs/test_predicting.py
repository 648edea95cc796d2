import csv
import json
import shutil
import tracemalloc

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from quoth.data.labelled import DataFile
from quoth.data.writing import write_table
from quoth.evaluation.answering import silently
from quoth.jobs.predicting import Job, predict
from quoth.reading.setup import Setup
from tests.support.commands import assert_refused, run, start, wait_for_rows
from tests.support.files import write_contracts

WHEN, TEXT = "When did the ferry start?", "🚢 The ferry started in 1987."
ROWS = [
    {"code": "007", "question": WHEN, "context": TEXT, "answer": "mine", "confidence": "high"},
    {"code": "=1+1", "question": "", "context": TEXT, "answer": "NA", "confidence": "@x"},
    {
        "code": "007",
        "question": "Who painted it?",
        "context": TEXT,
        "answer": "a",
        "confidence": "b",
    },
]

pytestmark = pytest.mark.usefixtures("fast")


def read_table(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path, data_only=True).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


@pytest.fixture
def data(tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(ROWS))
    return tmp_path / "in.json"


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet", ".xlsx"])
def test_rows_keep_their_columns_and_a_bad_one_its_place(data, suffix):
    result = run("predict", data, "--out", out := data.with_name(f"out{suffix}"))
    assert result.returncode == 3 and "1 of 3 rows could not be asked" in result.stderr
    good, bad, silent = read_table(out)
    assert {name: good[name] for name in ROWS[0]} == ROWS[0]
    assert TEXT[int(good["predicted_start"]) : int(good["predicted_end"])] == "1987"
    assert good["predicted_answer"] == "1987" and 0.5 < float(good["confidence_2"]) <= 1
    assert "blank" in bad["error"] and not bad["confidence_2"]
    assert not silent["predicted_answer"] and not silent["error"]
    mark = "'" * (suffix == ".csv")
    assert (bad["code"], bad["confidence"]) == (f"{mark}=1+1", f"{mark}@x")
    assert sorted(data.parent.iterdir()) == [data, out]


def test_the_official_file_leaves_a_bad_row_out(data):
    assert run("predict", data, "--out", out := data.with_name("out.json")).returncode == 3
    assert json.loads(out.read_text()) == {"question-1": "1987", "question-3": ""}


def test_parquet_keeps_its_types(tmp_path):
    columns = {"question": [WHEN], "context": [TEXT], "n": pa.array([1], pa.int8()), "l": [[1.5]]}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    assert run("predict", tmp_path / "in.parquet", "--out", tmp_path / "o.parquet").returncode == 0
    assert pq.read_table(tmp_path / "o.parquet", columns=list(columns)) == pa.table(columns)


def test_a_row_may_name_a_document(tmp_path):
    write_contracts(tmp_path / "in")
    lines = [f"Who is the tenant?,in/{name}" for name in ("b.pdf", "e.pdf", "gone.pdf", "c.docx")]
    (tmp_path / "rows.csv").write_text("\n".join(["question,file", *lines]))
    assert run("predict", tmp_path / "rows.csv", "--out", tmp_path / "out.csv").returncode == 3
    rows = read_table(tmp_path / "out.csv")
    assert [row["predicted_answer"] for row in rows] == ["Bo Lund", "", "", "Cy Dale"]
    assert "encrypted" in rows[1]["error"] and "no file" in rows[2]["error"]
    assert_refused(
        run("predict", tmp_path / "rows.csv", "--out", tmp_path / "in/b.pdf"), "overwrite"
    )


def test_no_other_name_for_the_input_can_be_written(data):
    data.with_name("link.json").symlink_to(data)
    data.with_name("twin.json").hardlink_to(data)
    for name in ("link.json", "twin.json"):
        assert_refused(run("predict", data, "--out", data.with_name(name)), "overwrite")


def test_a_killed_job_resumes_only_as_it_was(many_rows, tiny_bert, tmp_path):
    data, out = shutil.copy(many_rows[0], tmp_path / "in.jsonl"), tmp_path / "out.jsonl"
    job = ("predict", data, "--out", out)
    with start(*job) as process:
        journal = wait_for_rows(out, 120)
        process.kill()
    assert not out.exists()
    with journal.open("ab") as file:
        file.write(b'{"result": {"te')
    assert_refused(run(*job), "--resume")
    assert_refused(run(*job, "--resume", "--threshold", 0.9), "--threshold changed")
    assert_refused(run(*job, "--resume", "--model", tiny_bert), "the model changed")
    data.write_bytes(data.read_bytes().replace(b"899 seats", b"898 seats"))
    assert_refused(run(*job, "--resume"), "the data changed")
    shutil.copy(many_rows[0], data)
    assert run(*job, "--resume", "--threads", 1).returncode == 3
    assert out.read_bytes() == many_rows[1] and not journal.exists()


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_rows_are_not_held(tiny_bert, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr("quoth.data.parquet.ROWS_WRITTEN", 32)
    monkeypatch.setattr("quoth.documents.text._BLOCK", 4096)

    def peak(count):
        rows = ({"question": "Who?", "context": "Ada", "note": f"{n:9000}"} for n in range(count))
        write_table(data := tmp_path / f"in{suffix}", ["question", "context", "note"], [*rows].copy)
        setup = Setup(model=str(tiny_bert), precision="float32")
        tracemalloc.start()
        predict(Job(data=DataFile(data), setup=setup, out=tmp_path / f"out{suffix}"), silently)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    # Holding the further rows would take 9 MB. From run to run a peak varies by about 3.
    assert peak(1150) - peak(150) < 1000 * 9000 / 2
