import os
from pathlib import Path

import pytest

import quoth
from tests.support.files import write_contracts


def names(documents):
    return [Path(document.name).name for document in documents]


def test_a_folder_names_what_it_cannot_read_and_reads_the_rest(tmp_path):
    documents = quoth.read_documents(write_contracts(tmp_path / "in"))
    assert names(documents) == ["a.txt", "b.pdf", "c.docx", "d.html"]
    encrypted, scanned = map(str, documents.unread)
    assert "e.pdf: it is encrypted" in encrypted and "f.pdf, page 1: it is a scan" in scanned


def test_hidden_files_links_and_pipes_in_a_folder_are_skipped(tmp_path):
    for name in ("in/a.txt", "in/deep/b.txt", "in/.env", "in/.git/c.txt", "in/~$d.docx", "out/e"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Some text.")
    (tmp_path / "in/file.txt").symlink_to(tmp_path / "out/e")
    (tmp_path / "in/folder").symlink_to(tmp_path / "out")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    os.mkfifo(tmp_path / "in/pipe")
    documents = quoth.read_documents(tmp_path / "in", tmp_path / "in/a.txt")
    assert (names(documents), documents.unread) == (["a.txt", "b.txt"], ())
    assert names(quoth.read_documents([tmp_path / "in/.env", tmp_path / "in/file.txt"])) == [
        *(".env", "file.txt")
    ]


def test_nothing_readable_is_an_error_and_not_a_lack_of_answers(tmp_path):
    with pytest.raises(quoth.DataError, match="no documents in"):
        quoth.read_documents(tmp_path)
    with pytest.raises(quoth.DataError, match=r"nothing could be read: .*encrypted"):
        quoth.read_documents(write_contracts(tmp_path / "in") / "e.pdf")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_counted_however_they_end(tmp_path, ending):
    (tmp_path / "a.txt").write_bytes(ending.join(["one", "", "three"]).encode())
    (document,) = quoth.read_documents(tmp_path)
    assert document.line_at(document.text.index("three")) == 3
