import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.data.example import Example, Label
from quoth.data.labelled import read_examples
from quoth.errors import DataError


def squad(*qas):
    return {"data": [{"title": "T", "paragraphs": [{"context": "Zoë, 1987", "qas": list(qas)}]}]}


def read(folder, content):
    path = folder / "data.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return read_examples(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_however_it_was_saved(tmp_path, encoding, pack):
    entry = {"id": 7, "question": "Who?", "answers": [{"text": "Zoë", "answer_start": "0"}]}
    raw = pack(json.dumps(squad(entry), ensure_ascii=False).encode(encoding))
    assert read(tmp_path, raw) == [Example("7", "Who?", "Zoë, 1987", (Label("Zoë", 0),), "T")]


@pytest.mark.parametrize(
    ("entry", "labels"),
    [
        ({}, None),
        ({"answers": []}, ()),
        ({"is_impossible": True}, ()),
        ({"is_impossible": True, "answers": [{"text": "", "answer_start": -1}]}, ()),
        ({"answers": [{"text": 1987}]}, (Label("1987"),)),
        ({"answers": [{"text": "1987", "answer_start": 5.0}]}, (Label("1987", 5),)),
    ],
)
def test_labels(tmp_path, entry, labels):
    assert read(tmp_path, squad({"question": "When?"} | entry))[0].labels == labels


@given(st.lists(st.sampled_from([None, "", "a", "a#2", "question-1", 1, "1"]), min_size=1))
def test_no_question_is_lost_to_its_id(tmp_path_factory, ids):
    content = squad(*({"id": name, "question": "Who?"} for name in ids))
    got = [example.id for example in read(tmp_path_factory.getbasetemp(), content)]
    assert len(set(got)) == len(ids)
    given_ids = [str(name) if name else None for name in ids]
    assert all(got[given_ids.index(name)] == name for name in given_ids if name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"data": [\n,', "line 2"),
        (gzip.compress(b"{}" * 99)[:-9], "damaged gzip"),
        (b'{"data": "\xe9"}', "not UTF-8"),
        (b"[" * 200_000, "100 levels"),
        ([], "no questions"),
        (b"", "is empty"),
        (squad(), "no questions"),
        (squad({"id": 1}), r"data\[0\].paragraphs\[0\].qas\[0\]: there is no 'question'"),
    ],
    ids=range(8),
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, content)
