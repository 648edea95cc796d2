"""quoth evaluate"""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from quoth.cli import options
from quoth.cli.terminal import note, with_progress
from quoth.errors import InputError

if TYPE_CHECKING:
    from quoth.data.example import Example
    from quoth.reading.setup import Setup


@options.with_reader_options
def evaluate(
    setup: "Setup",
    data: options.Data,
    predictions: Annotated[
        Path | None, Option(help="Score this {id: answer text} file, not a model.")
    ] = None,
    na_probs: Annotated[
        Path | None, Option(help="Its {id: probability of no answer} file; the threshold is 0.5.")
    ] = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
) -> None:
    """Score a model or a predictions file with the official SQuAD 2.0 metric.

    Example:
      quoth evaluate squad2:dev --predictions predictions.json --json
    """
    from quoth.data.predictions import read_no_answer_probabilities, read_predictions
    from quoth.evaluation.answering import read_labelled
    from quoth.evaluation.metric import score

    threshold = setup.threshold
    if predictions and setup.model:
        raise InputError("both --model and --predictions were given; give one or the other")
    if na_probs and not predictions:
        raise InputError("--na-probs belongs to a predictions file; give --predictions too")
    if predictions and not na_probs and threshold is not None:
        raise InputError("--threshold needs no-answer probabilities; give --na-probs too")
    if threshold is not None and (setup.always_answer or math.isnan(threshold)):
        raise InputError("give either a number as --threshold, or --always-answer")
    examples = read_labelled(options.data_file(data, columns))
    if predictions:
        texts = read_predictions(predictions)
        doubts = read_no_answer_probabilities(na_probs) if na_probs else None
        limit = math.inf if setup.always_answer else 0.5 if threshold is None else threshold
        scores = score(examples, texts, doubts, limit)
    else:
        scores = _score_model(setup, examples)
    if "missing" in scores:
        first = next(example.id for example in examples if example.id not in texts)
        note(
            f"{scores['missing']} of {len(examples)} predictions are missing and count as wrong; "
            f"the first is {first!r}"
        )
    print(json.dumps(scores, indent=2) if as_json else _table(scores))


def _score_model(setup: "Setup", examples: "list[Example]") -> dict[str, float]:
    from quoth.evaluation.answering import read_all
    from quoth.evaluation.folds import fingerprint
    from quoth.evaluation.reliability import score_readings

    reader = setup.open()
    fitted = reader.decider.calibration
    is_own = setup.threshold is None and not setup.always_answer
    if (
        is_own
        and fitted
        and fitted.fitted_on == fingerprint(examples)
        and reader.decider.threshold != 0.5
    ):
        note(
            "this model's threshold was fitted on these very questions; "
            "--raw ignores it, and 'quoth report' cross-validates it"
        )
    return score_readings(
        examples, read_all(reader, "", examples, with_progress).of(examples), reader.decider
    )


def _table(scores: dict[str, float]) -> str:
    def figure(key: str, value: float) -> str:
        if isinstance(value, int):
            return str(value)
        return f"{value:.4g}" if key.endswith("_thresh") else f"{value:.2f}"

    return "\n".join(f"{key:<18}{figure(key, value):>10}" for key, value in scores.items())
