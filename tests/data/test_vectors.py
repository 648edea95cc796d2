import bz2
import gzip
import lzma

import pytest

from quoth.data.vectors import read_vectors
from quoth.errors import DataError

GLOVE = "the 1 2\n. . . 9 9\ncafé 0.5 -1e-1\nthe 7 7\nrare 3 4\nrarer 5 6\n".encode()


def read(folder, raw):
    (folder / "vectors").write_bytes(raw)
    return read_vectors(folder / "vectors", first=2, wanted={"rarer"})


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda raw: b"6 2\n" + raw.replace(b"\n", b" \n"),
        lambda raw: b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n") + b"\r\n",
        lambda raw: raw.replace(b" ", b"\t"),
    ],
)
def test_the_commonest_words_and_the_wanted_ones(tmp_path, save):
    words, table = read(tmp_path, save(GLOVE))
    assert words == ["the", "café", "rarer"]
    assert table.astype(float).round(2).tolist() == [[0, 0], [1, 2], [0.5, -0.1], [5, 6]]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "no word vectors"),
        (b"a 1 2\nb 1\n", "line 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2"),
        (b"a 1 nan\n", "line 1"),
        (b"1 2\na \x00\x00\x80\x3f\x00\x00\x00\x40\n", "not binary"),
        (gzip.compress(GLOVE)[:-12], "cannot read"),
    ],
    ids=range(6),
)
def test_faults_are_named(tmp_path, raw, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, raw)
