"""The same two questions, as each tool saves them."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.data.example import Example, Label
from quoth.data.labelled import read_examples
from quoth.data.labels import verify
from quoth.data.squad_writing import write_examples
from quoth.errors import DataError

CONTEXT = "🚢 Oslo is far. The ferry sails to Oslo."
AT = CONTEXT.rindex("Oslo")
WANTED = [("Where to?", CONTEXT, (Label("Oslo", AT),)), ("Who?", CONTEXT, ())]

ANSWER = {"text": "Oslo", "answer_start": AT}
QAS = [
    {"id": "a", "question": "Where to?", "answers": [ANSWER]},
    {"id": "b", "question": "Who?", "answers": [], "is_impossible": True},
]
FLAT = [
    {"id": "a", "question": "Where to?", "answers": {"text": ["Oslo"], "answer_start": [AT]}},
    {"id": "b", "question": "Who?", "answers": {"text": [], "answer_start": []}},
]
FLAT = [row | {"context": CONTEXT} for row in FLAT]
HAYSTACK = [
    {"id": 1, "question": "Where to?", "answers": [ANSWER | {"answer_category": None}]},
    {"id": 1, "question": "Who?", "answers": [ANSWER | {"answer_category": "NOT_GIVEN"}]},
]
DETECTED = [{"text": "oslo", "char_spans": [[AT, AT + 3]]}]
MRQA = [
    {"qid": "a", "question": "Where to?", "answers": ["Oslo"], "detected_answers": DETECTED},
    {"qid": "b", "question": "Who?", "answers": [], "detected_answers": []},
]
IN_UTF16 = {"value": {"start": AT + 1, "end": AT + 5, "text": "Oslo", "labels": ["Answer"]}}
LABEL_STUDIO = [
    {"id": n, "data": {"text": CONTEXT, "question": q}, "annotations": [{"result": result}]}
    for n, (q, result) in enumerate([("Where to?", [IN_UTF16]), ("Who?", [])])
]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


FILES = {
    "squad.json": lines({"data": [{"paragraphs": [{"context": CONTEXT, "qas": QAS}]}]}),
    "haystack.json": lines(
        {"data": [{"paragraphs": [{"context": CONTEXT, "document_id": 9, "qas": HAYSTACK}]}]}
    ),
    "simpletransformers.json": lines([{"context": CONTEXT, "qas": QAS}]),
    "datasets.jsonl": lines(*FLAT),
    "lines-under-another-name.json": lines(*FLAT),
    "list.json": json.dumps(FLAT, indent=2),
    "under-data.json": lines({"version": 1, "data": FLAT}),
    "datasets.parquet": parquet(FLAT),
    "mrqa.jsonl": lines({"header": {"dataset": "x"}}, {"context": CONTEXT, "qas": MRQA}),
    "label-studio.json": lines(LABEL_STUDIO),
    "haystack.csv": (
        "answer_id,question,text,answer_start,answer_category,context,file_name\n"
        f"1,Where to?,Oslo,{AT},SHORT,{CONTEXT},a.txt\n2,Who?,,,NOT_GIVEN,{CONTEXT},a.txt\n"
    ),
    "pandas.csv": (
        ",question,context,answers\n"
        f"0,Where to?,{CONTEXT},\"{{'text': array(['Oslo'], dtype=object), "
        f"'answer_start': array([{AT}], dtype=int32)}}\"\n"
        f"1,Who?,{CONTEXT},\"{{'text': [], 'answer_start': []}}\"\n"
    ),
}


def placed(path):
    return [(e.question, e.context, e.labels) for e in verify(read_examples(path))[0]]


@pytest.mark.parametrize("zipped", [False, True], ids=["plain", "gzip"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_examples(tmp_path, name, zipped):
    raw = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    path = tmp_path / (name + ".gz" * zipped)
    path.write_bytes(gzip.compress(raw) if zipped else raw)
    assert placed(path) == WANTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "question,context\nWho?,Ada\n"),
        ("a.jsonl", lines({"question": "Who?", "context": "Ada", "answers": None})),
        ("a.json", lines([{"data": {"text": "Ada", "question": "Who?"}, "annotations": []}])),
    ],
)
def test_no_label_is_not_no_answer(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [example.labels for example in read_examples(tmp_path / name)] == [None]


def test_a_broken_line_keeps_its_place(tmp_path):
    (tmp_path / "a.jsonl").write_text(lines(FLAT[0]) + '{"question": \n\n' + lines(7, FLAT[1]))
    faults = [(e.place, bool(e.fault)) for e in read_examples(tmp_path / "a.jsonl")]
    assert faults == [("line 1", False), ("line 2", True), ("line 4", True), ("line 5", False)]


def test_a_row_cannot_quote_a_secret(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for name in ("work/.env", "id_rsa", "work/notes"):
        (tmp_path / name).write_text("Some text.")
    (tmp_path / "work/link.txt").symlink_to(tmp_path / "id_rsa")
    names = [".env", "../id_rsa", "link.txt", "notes"]
    rows = lines(*({"question": "What?", "file": name} for name in names))
    (tmp_path / "work/a.jsonl").write_text(rows)
    assert [e.context for e in read_examples("a.jsonl")] == ["", "", "", "Some text."]


WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=9)


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".json.gz", ".parquet", ".csv"])
@given(question=WORDS, before=WORDS, answer=WORDS)
def test_what_is_written_reads_back(tmp_path_factory, suffix, question, before, answer):
    label = Label(f"<{answer}>", len(before))
    examples = [Example("1", f"{question}?", f"{before}<{answer}>.", (label,), "T")]
    path = write_examples(tmp_path_factory.getbasetemp() / f"written{suffix}", examples)
    assert read_examples(path) == examples


KEYS = [
    "data",
    "paragraphs",
    "qas",
    "context",
    "question",
    "answers",
    "text",
    "answer_start",
    "id",
    "is_impossible",
    "header",
    "detected_answers",
    "char_spans",
    "annotations",
    "result",
    "value",
    "start",
    "end",
    "title",
    "answer_category",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 2.5, 1e300, "", "a", "[]", "NOT_GIVEN"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=20,
)


@given(VALUES, st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_json_gives_examples_or_a_message(tmp_path_factory, value, row):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps([value, {"question": "Who?", "context": "a"} | row]))
    try:
        examples = read_examples(path)
    except DataError as error:
        assert "any.json holds no" in str(error)
    else:
        assert all(
            e.context[a.start :].startswith(a.text) for e in verify(examples)[0] for a in e.labels
        )
