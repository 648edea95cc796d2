"""The call that transformers removed: `pipeline("question-answering", ...)`."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from quoth import limits
from quoth.engine.interface import Precision
from quoth.errors import InputError
from quoth.reading.checks import check_count, check_pair
from quoth.reading.decoding import Scores, Selection
from quoth.reading.hub import hub_folder
from quoth.reading.loading import Runtime, open_reader
from quoth.reading.model import Source
from quoth.reading.places import locate
from quoth.reading.presets import HubModel
from quoth.reading.spans import Reading, Span

TASK = "question-answering"
# What transformers loaded when no model was named.
DEFAULT_MODEL = HubModel(
    "distilbert/distilbert-base-cased-distilled-squad", "564e9b582944a57a3e586bbb98fd6f0a4118db7f"
)


class Result(TypedDict):
    """One answer, in transformers' shape."""

    score: float
    start: int
    end: int
    answer: str


@dataclass(frozen=True, kw_only=True)
class Options:
    """transformers' options, with its defaults."""

    top_k: int = 1
    handle_impossible_answer: bool = False
    max_answer_len: int = 15
    max_seq_len: int | None = None
    doc_stride: int | None = None
    max_question_len: int = 64
    align_to_words: bool = True
    # Accepted and without effect: every window runs alone, on all the cores.
    batch_size: int | None = None
    num_workers: int | None = None

    def changed(self, given: Mapping[str, Any]) -> "Options":
        """With the given options, of which None means unset."""
        known = [field.name for field in fields(self)]
        changes = {"top_k" if name == "topk" else name: value for name, value in given.items()}
        for name, value in changes.items():
            if name not in known:
                close = get_close_matches(name, known, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"use {', '.join(known)}"
                raise InputError(f"unknown option {name!r}; {hint}")
            if value is not None and name not in ("handle_impossible_answer", "align_to_words"):
                least = 0 if name in ("doc_stride", "num_workers") else 1
                check_count(
                    name,
                    value,
                    least=least,
                    most=limits.CANDIDATES.most if name == "top_k" else None,
                )
        return replace(self, **{name: v for name, v in changes.items() if v is not None})

    def apply(self, model: Source) -> Source:
        """The model, reading in the windows that these options ask for, or else in its own."""
        overlap = self.doc_stride
        if overlap is None and self.max_seq_len is not None:
            overlap = min(self.max_seq_len // 2, 128)
        return model.rewindowed(
            window=self.max_seq_len,
            overlap=overlap,
            max_question_tokens=self.max_question_len,
            max_answer_tokens=self.max_answer_len,
        )

    def pick(self, scores: Scores) -> Iterable[Span]:
        """A window's best spans, with those of one wording added up, as transformers did.

        They are exclusive events of one softmax, so the sum stays within 1. Across windows
        they are not, and there the highest counts.
        """
        spans = scores.spans(whole_words=self.align_to_words, guard_edges=False)
        merged: dict[str, Span] = {}
        for span in islice(spans, 2 * self.top_k + 10 if self.align_to_words else self.top_k):
            best = merged.setdefault(span.wording, replace(span, probability=0.0))
            total = min(1.0, best.probability + span.probability)
            merged[span.wording] = replace(best, probability=total)
        return merged.values()

    def results(self, reading: Reading) -> Result | list[Result]:
        """One answer as a dict, or several as a list."""
        spans = list(reading.pool)
        if self.handle_impossible_answer or not spans:
            spans.append(reading.no_answer)
        best = sorted(spans, key=lambda span: -span.probability)[: self.top_k]
        results = [
            Result(score=s.probability, start=s.start, end=s.end, answer=s.text) for s in best
        ]
        return results[0] if len(results) == 1 else results


class Pipeline:
    """Called as transformers' question-answering pipeline was. Threads may share it."""

    task = TASK

    def __init__(self, model: Source, options: Options, *, keep_alive: object = None) -> None:
        options.apply(model)  # a window that does not fit is refused now, not at the first call
        self._model = model
        self._options = options
        self._keep_alive = keep_alive

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        """Answer `question=` and `context=`, two positional strings, or dicts of the two."""
        named = {name: keywords.pop(name) for name in ("question", "context") if name in keywords}
        options = self._options.changed(keywords)
        pairs = _pairs(inputs, named)
        selection = Selection(options.pick, keep=options.top_k)
        if not isinstance(pairs, list):
            readings = options.apply(self._model).read(map(check_pair, pairs), selection)
            return (options.results(reading) for reading in readings)
        readings = options.apply(self._model).read(list(map(check_pair, pairs)), selection)
        results = [options.results(reading) for reading in readings]
        return results[0] if len(results) == 1 else results


def pipeline(
    task: str = TASK,
    model: Any = None,
    *,
    tokenizer: Any = None,
    revision: str | None = None,
    token: str | bool | None = None,
    device: Any = None,
    framework: str | None = None,
    precision: Precision | None = None,
    threads: int | None = None,
    **options: Any,
) -> Pipeline:
    """A stand-in for transformers 4.57's question-answering pipeline.

    `model` and `tokenizer` are names, folders or loaded transformers objects. Options given here
    become the defaults of every call.
    """
    if task != TASK:
        raise InputError(f"quoth has only the {TASK!r} pipeline; use transformers for {task!r}")
    if framework not in (None, "pt"):
        raise InputError(f"quoth cannot run {framework!r} models; leave out framework=")
    defaults = Options().changed(options)
    if isinstance(device, int):
        device = "cpu" if device < 0 else f"cuda:{device}"
    runtime = Runtime(
        precision=precision,
        threads=threads,
        device=str(device or "cpu"),
        token=token,
        verbatim=True,
    )
    saved = None
    if hasattr(model, "save_pretrained") or hasattr(tokenizer, "save_pretrained"):
        saved = tempfile.TemporaryDirectory(prefix="quoth-", ignore_cleanup_errors=True)
        if tokenizer is None:
            tokenizer = model.name_or_path
        model, tokenizer = (_as_name(part, Path(saved.name)) for part in (model, tokenizer))
    place = DEFAULT_MODEL if model is None else locate(model, revision)
    vocabulary = None if tokenizer is None or tokenizer == model else locate(tokenizer)
    if isinstance(vocabulary, HubModel):
        vocabulary = hub_folder(vocabulary, token, weights=False)
    return Pipeline(open_reader(place, runtime, vocabulary).model, defaults, keep_alive=saved)


def _as_name(part: Any, folder: Path) -> str | os.PathLike[str] | None:
    """A loaded object is saved, since it may have been trained since it was loaded."""
    if not hasattr(part, "save_pretrained"):
        return part  # type: ignore[no-any-return]
    part.save_pretrained(folder)
    return folder


def _pairs(inputs: tuple[Any, ...], named: dict[Any, Any]) -> list[Any] | Iterator[Any]:
    """Every way of calling, as (question, context) pairs: a list, or lazy if the input is."""
    if len(inputs) == 2 and not named and not isinstance(inputs[0], Mapping):
        return _pairs((), {"question": inputs[0], "context": inputs[1]})
    if inputs and not named:
        given = inputs[0] if len(inputs) == 1 else inputs
        if isinstance(given, Iterator):
            return map(_from_dict, given)
        is_many = isinstance(given, Iterable) and not isinstance(given, Mapping | str)
        return [_from_dict(item) for item in (given if is_many else [given])]
    if inputs or len(named) != 2:
        raise InputError("a question and a context are needed; pass question= and context=")
    questions, contexts = named["question"], named["context"]
    if not isinstance(questions, list | tuple):
        return [(questions, contexts)]
    if not isinstance(contexts, list | tuple):
        return [(question, contexts) for question in questions]
    if len(questions) != len(contexts):
        raise InputError(
            f"there are {len(questions)} questions and {len(contexts)} contexts; "
            "pass one context, or one for each question"
        )
    return list(zip(questions, contexts, strict=True))


def _from_dict(item: Any) -> tuple[Any, Any]:
    if not isinstance(item, Mapping) or not {"question", "context"} <= item.keys():
        raise InputError("an input lacks its question or context; pass a dict with both keys")
    return item["question"], item["context"]
