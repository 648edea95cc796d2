import functools
import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import pre_tokenizers, processors

from quoth.reading import windows
from quoth.reading.decoding import Scores
from quoth.reading.subwords import SubwordTokenizer
from quoth.reading.tokenizer_files import open_tokenizer
from quoth.reading.windows import Windowing, cut_windows, split_context
from tests.support.models import TOKENIZER_MODELS, copy_files, tokenizer_folder

WORDS = [
    "Lisbon",
    "unbelievably",
    "Montre\u0301al",
    "İstanbul",
    "ﬁne",
    "Привет",
    "1,250.5",
    "हिन्दी",
]
WORDS += ["👩‍🔧", "👍🏽", "a", "1990s"]
SPACES = [" ", "  ", "\r\n", "\t", "\u00a0", " \u3000", "\n\n ", "\u2028"]
KINDS = [*TOKENIZER_MODELS, "leading space"]
SMALL = Windowing(window=40, overlap=12, max_answer_tokens=6)


@functools.cache
def tokenizer_of(kind, verbatim=False):
    if kind != "leading space":
        return SubwordTokenizer(open_tokenizer(tokenizer_folder(kind)), verbatim=verbatim)
    backend = open_tokenizer(tokenizer_folder("byte-level"))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), False)
    return SubwordTokenizer(backend, verbatim=verbatim)


def random_scores(window, seed):
    logits = np.random.default_rng(seed).normal(size=(len(window.tokens) + 1, 2))
    return Scores(window, logits.astype(np.float32), SMALL)


@pytest.mark.parametrize("verbatim", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(SPACES), st.sampled_from(WORDS)), min_size=1, max_size=30)
)
def test_every_span_is_made_of_whole_words(kind, verbatim, parts):
    context = "".join(space + word for space, word in parts) + " "
    ends = list(itertools.accumulate(len(space + word) for space, word in parts))
    starts = [end - len(word) for end, (_, word) in zip(ends, parts, strict=True)]
    found = set()
    for window in cut_windows(tokenizer_of(kind, verbatim), SMALL, "Where?", context):
        found |= {(span.start, span.end) for span in random_scores(window, 0).spans()}
    assert {start for start, _ in found} == set(starts)
    assert {end for _, end in found} == set(ends)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=50)
@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=60))
def test_any_text_gives_spans_that_quote_it(kind, text):
    context = f"x{text}"
    for window in cut_windows(tokenizer_of(kind), SMALL, "Where?", context):
        for span in random_scores(window, 0).spans():
            assert context[span.start : span.end] == span.text == span.text.strip() != ""


@given(st.integers(1, 200), st.integers(20, 60), st.integers(0, 40))
def test_windows_cover_the_context_and_overlap_exactly(words, size, overlap):
    tokenizer = tokenizer_of("wordpiece")
    windowing = Windowing(window=size, overlap=min(overlap, size - 19))
    cut = list(cut_windows(tokenizer, windowing, "Where is it?", "a " * words))
    runs = [(window.tokens.offsets[:, 0] // 2).tolist() for window in cut]
    assert runs[0][0] == 0 and runs[-1][-1] == words - 1
    assert all(a[-1] + 1 - b[0] == windowing.overlap for a, b in itertools.pairwise(runs))
    assert all(len(tokenizer.pack(w.question, w.tokens.ids)["input_ids"]) <= size for w in cut)
    assert (
        [w.is_last for w in cut]
        == [w.is_first for w in cut][::-1]
        == [*[False] * (len(cut) - 1), True]
    )


@pytest.mark.parametrize("kind", KINDS)
def test_tokenizing_in_pieces_changes_no_token(kind, monkeypatch):
    context = "x" + "".join(space + word for word in WORDS for space in SPACES)
    whole = tokenizer_of(kind).split(context)
    monkeypatch.setattr(windows, "PIECE", 25)
    pieces = list(split_context(tokenizer_of(kind), context))
    assert len(pieces) > 10
    assert np.concatenate([piece.ids for piece in pieces]).tolist() == whole.ids.tolist()
    assert (
        np.concatenate([p.offsets for p in pieces])[:, 1].tolist() == whole.offsets[:, 1].tolist()
    )


@pytest.mark.parametrize("kind", TOKENIZER_MODELS)
def test_special_tokens_in_a_text_are_text(kind):
    specials = open_tokenizer(tokenizer_folder(kind)).get_added_tokens_decoder()
    text = "a <s> b</s><pad> <mask> <unk> [SEP] [CLS][MASK]"
    assert not set(tokenizer_of(kind).split(text).ids.tolist()) & set(specials)


@pytest.mark.parametrize(
    ("kind", "files", "model_type"),
    [
        ("wordpiece", ["vocab.txt"], "bert"),
        ("byte-level", ["vocab.json", "merges.txt"], "roberta"),
        ("sentencepiece", ["sentencepiece.bpe.model"], "xlm-roberta"),
    ],
)
def test_older_tokenizer_files_give_the_same_window(tmp_path, kind, files, model_type):
    copy_files(tokenizer_folder(kind), tmp_path, *files)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type}))
    text = " ".join(WORDS) + " 東京 <s> [SEP] The End."
    older, newer = (
        {k: v.tolist() for k, v in t.pack(t.split("Who?").ids, t.split(text).ids).items()}
        for t in (SubwordTokenizer(open_tokenizer(tmp_path)), tokenizer_of(kind))
    )
    assert older == newer
    assert set(older["token_type_ids"]) == ({0, 1} if kind == "wordpiece" else {0})
