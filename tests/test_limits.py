"""Input past a limit is refused by name, in a process that has little memory and time."""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pypdfium2
import pytest

import quoth
from quoth import limits
from quoth.limits import MB

CAPPED = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # it reserves memory for each core
resource.setrlimit(resource.RLIMIT_DATA, (700_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
from quoth.cli.app import main
main()
"""


def sparse(opening, size):
    def write(path):
        with path.open("wb") as file:
            file.write(opening)
            file.truncate(size)

    return write


def zipped(part, megabytes):
    def write(path):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(part, "w") as file,
        ):
            file.writelines([b" " * MB] * megabytes)

    return write


def holding(raw):
    return lambda path: path.write_bytes(raw())


def many_pages(path):
    pdf = pypdfium2.PdfDocument.new()
    for _ in range(limits.PAGES.most + 1):
        pdf.new_page(9, 9).close()
    pdf.save(path)


def wide_row():
    return json.dumps([{"question": "?", "context": "a"} | dict.fromkeys(range(2001))]).encode()


ASK, CHECK, PREDICT = ["ask", "Who?"], ["check"], ["predict", "--out", "out.csv"]
CASES = {
    "a.txt": (ASK, sparse(b"Text", 50_000 * MB), limits.TEXT_FILE),
    "a.pdf": (ASK, sparse(b"%PDF-", 50_000 * MB), limits.BINARY_FILE),
    "pages.pdf": (ASK, many_pages, limits.PAGES),
    "a.docx": (ASK, zipped("word/document.xml", 201), limits.WORD_UNPACKED),
    "a.html": (ASK, holding(lambda: b"<div>" * 500_000), limits.MARKUP_DEPTH),
    "a.json": (CHECK, sparse(b'{\n"data":\n', 50_000 * MB), limits.JSON_FILE),
    "deep.json": (CHECK, holding(lambda: b"[" * 101 + b"]" * 101), limits.JSON_DEPTH),
    "deeper.json": (CHECK, holding(lambda: b"[" * MB), limits.JSON_DEPTH),
    "a.jsonl": (PREDICT, sparse(b'{"question": "', 50_000 * MB), limits.ROW),
    "a.csv.gz": (CHECK, holding(lambda: gzip.compress(b"\n" * MB) * 50_000), limits.GZIP_UNPACKED),
    "a.xlsx": (CHECK, zipped("xl/sharedStrings.xml", 501), limits.XLSX_UNPACKED),
    "wide.json": (PREDICT, holding(wide_row), limits.COLUMNS),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these caps")
@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit(tmp_path, name):
    arguments, write, limit = CASES[name]
    write(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, *arguments, name]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (tmp_path / name).unlink()
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr[-999:]
    assert f"past the limit of {limit} for {limit.of}" in result.stderr


def test_arguments_past_a_limit(fast):
    with pytest.raises(quoth.LimitError, match="50,000 characters for a question"):
        fast.ask("a" * 50_001, "a")
    with pytest.raises(quoth.LimitError, match="100,000,000 characters for a context"):
        fast.ask("a", "a" * 100_000_001)
    with pytest.raises(quoth.InputError, match=r"1,?000"):
        fast.candidates("a", "a", top_k=1001)


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8").lower()
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"| {limit.of} | {limit} |".lower() in manual.replace("`", "")
