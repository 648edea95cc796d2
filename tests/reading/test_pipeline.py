import json
import types
from pathlib import Path

import pytest

import quoth
from tests.reading.test_reader import CASES, FERRY
from tests.support.models import tiny_network

WHEN, HOW_LONG = "When did the service begin?", "How long is the crossing?"
SHORT = "The service began in 1987. The crossing takes 25 minutes."
# What transformers 4.57.6 returned for questions about examples/ferry.txt.
RECORDED = json.loads(Path(__file__).with_name("pipeline_4_57.json").read_text())


@pytest.fixture(scope="module")
def pipe():
    return quoth.pipeline("question-answering", model="fast", precision="float32")


@pytest.mark.parametrize("call", RECORDED, ids=lambda call: call["question"])
def test_same_results_as_transformers(pipe, call):
    got = pipe(question=call["question"], context=FERRY, **call["options"])
    assert type(got) is type(call["result"])
    got, wanted = (r if isinstance(r, list) else [r] for r in (got, call["result"]))
    assert got == [
        result | {"score": pytest.approx(result["score"], abs=1e-3)} for result in wanted
    ]


def test_every_way_of_calling(pipe):
    when, how_long = (pipe(question=question, context=SHORT) for question in (WHEN, HOW_LONG))
    assert list(when) == ["score", "start", "end", "answer"]
    assert (when["answer"], how_long["answer"]) == ("1987", "25 minutes")
    dicts = [{"question": question, "context": SHORT} for question in (WHEN, HOW_LONG)]
    assert pipe(WHEN, SHORT) == pipe(dicts[0]) == pipe(dicts[:1]) == when
    assert pipe(question=[WHEN], context=[SHORT]) == when
    assert pipe(question=[WHEN, HOW_LONG], context=SHORT) == [when, how_long]
    assert pipe(question=[WHEN, HOW_LONG], context=[SHORT] * 2, batch_size=8) == [when, how_long]
    assert pipe(dicts) == [when, how_long]
    lazy = pipe(item for item in dicts)
    assert isinstance(lazy, types.GeneratorType) and list(lazy) == [when, how_long]
    assert [len(results) for results in pipe(dicts, top_k=3)] == [3, 3]
    assert pipe([]) == []


@pytest.mark.filterwarnings("ignore:a long question")
@pytest.mark.parametrize(
    "case", [c for c in CASES if c["expect"] != "error"], ids=lambda c: c["id"]
)
def test_it_has_none_of_the_old_faults(pipe, case):
    result = pipe(
        case["question"], case["context"], handle_impossible_answer=True, max_answer_len=30
    )
    assert result["answer"] == case["expect"] == case["context"][result["start"] : result["end"]]
    assert 0 <= result["score"] <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p(WHEN, SHORT, max_answer_length=5), "did you mean 'max_answer_len'"),
        (lambda p: p(WHEN, SHORT, top_k=0), "at least 1"),
        (lambda p: p(WHEN, SHORT, max_seq_len=100, doc_stride=100), "does not fit"),
        (lambda p: p(question=[WHEN] * 2, context=[SHORT] * 3), "2 questions and 3 contexts"),
        (lambda p: p(question=WHEN), "context"),
        (lambda p: p({"question": WHEN}), "both keys"),
        (lambda p: p(question=WHEN, context=None), "NoneType"),
        (lambda p: quoth.pipeline("summarization"), "only the"),
    ],
)
def test_bad_calls(pipe, call, message):
    with pytest.raises(quoth.InputError, match=message):
        call(pipe)


def test_the_score_is_raw_although_the_preset_is_calibrated(pipe):
    raw, fitted = (quoth.load(precision="float32", raw=r).ask(WHEN, SHORT) for r in (True, False))
    assert pipe(WHEN, SHORT, align_to_words=False)["score"] == raw.confidence != fitted.confidence


def test_options_at_construction_are_defaults(tiny_bert):
    pipe = quoth.pipeline(
        "question-answering", str(tiny_bert), tokenizer=tiny_bert, device=-1, top_k=3
    )
    assert len(pipe(WHEN, SHORT)) == 3
    assert isinstance(pipe(WHEN, SHORT, top_k=1), dict)


def test_loaded_transformers_objects(tiny_bert):
    from transformers import AutoTokenizer

    model, tokenizer = tiny_network("bert"), AutoTokenizer.from_pretrained(tiny_bert)
    from_objects = quoth.pipeline("question-answering", model=model, tokenizer=tokenizer)
    assert from_objects(WHEN, SHORT) == quoth.pipeline(model=tiny_bert)(WHEN, SHORT)
