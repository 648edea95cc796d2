"""quoth evaluate"""

import json
import math
from pathlib import Path
from typing import Annotated

from typer import Option

from quoth.cli import options
from quoth.cli.terminal import note, with_progress
from quoth.errors import InputError


def evaluate(
    data: options.Data,
    model: options.Model = None,
    predictions: Annotated[
        Path | None, Option(help="Score this {id: answer text} file, not a model.")
    ] = None,
    na_probs: Annotated[
        Path | None, Option(help="Its {id: probability of no answer} file; the threshold is 0.5.")
    ] = None,
    threshold: options.Threshold = None,
    always_answer: options.AlwaysAnswer = False,
    raw: options.Raw = False,
    as_json: options.Json = False,
    precision: options.Precision = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    window: options.Window = None,
    overlap: options.Overlap = None,
    max_answer_tokens: options.MaxAnswerTokens = None,
) -> None:
    """Score a model or a predictions file with the official SQuAD 2.0 metric.

    Example:
      quoth evaluate squad2:dev --predictions predictions.json --json
    """
    from quoth.data.predictions import read_no_answer_probabilities, read_predictions
    from quoth.evaluation.answering import pairs_of, read_labelled
    from quoth.evaluation.folds import fingerprint
    from quoth.evaluation.metric import score
    from quoth.reading.checks import check_probability

    if predictions and model:
        raise InputError("both --model and --predictions were given; give one or the other")
    if na_probs and not predictions:
        raise InputError("--na-probs belongs to a predictions file; give --predictions too")
    if predictions and not na_probs and threshold is not None:
        raise InputError("--threshold needs no-answer probabilities; give --na-probs too")
    if threshold is not None and (always_answer or math.isnan(threshold)):
        raise InputError("give either a number as --threshold, or --always-answer")
    examples = read_labelled(data)
    if predictions:
        texts = read_predictions(predictions)
        doubts = read_no_answer_probabilities(na_probs) if na_probs else None
        usual = 0.5
    else:
        if threshold is not None:
            check_probability("threshold", threshold)
        pairs = pairs_of(examples)
        reader = options.load_reader(
            model,
            precision,
            raw=raw,
            threads=threads,
            device=device,
            window=window,
            overlap=overlap,
            max_answer_tokens=max_answer_tokens,
        )
        results = with_progress(reader.ask_many(pairs, always_answer=True), len(examples))
        answers = {example.id: answer for example, answer in zip(examples, results, strict=True)}
        texts = {name: answer.text for name, answer in answers.items()}
        doubts = {name: answer.no_answer_probability for name, answer in answers.items()}
        usual, fitted = reader.decider.threshold, reader.decider.calibration
        if (
            fitted
            and fitted.fitted_on == fingerprint(examples)
            and threshold is None
            and not always_answer
        ):
            note(
                "this model's threshold was fitted on these very questions; "
                "--raw ignores it, and 'quoth report' cross-validates it"
            )
    limit = math.inf if always_answer else usual if threshold is None else threshold
    scores = score(examples, texts, doubts, limit)
    if "missing" in scores:
        first = next(example.id for example in examples if example.id not in texts)
        note(
            f"{scores['missing']} of {len(examples)} predictions are missing and count as wrong; "
            f"the first is {first!r}"
        )
    print(json.dumps(scores, indent=2) if as_json else _table(scores))


def _table(scores: dict[str, float]) -> str:
    def figure(key: str, value: float) -> str:
        if isinstance(value, int):
            return str(value)
        return f"{value:.4g}" if key.endswith("_thresh") else f"{value:.2f}"

    return "\n".join(f"{key:<18}{figure(key, value):>10}" for key, value in scores.items())
