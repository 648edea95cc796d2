"""The official SQuAD result files: {id: answer text} and {id: probability of no answer}."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from quoth.data.json_file import read_json
from quoth.data.writing import output_file
from quoth.errors import DataError

PREDICTIONS = "predictions.json"


def read_predictions(path: Path) -> dict[str, str]:
    """Each question's answer; "" is no answer."""
    content = _read_by_id(path, "answer text")
    for name, text in content.items():
        if not isinstance(text, str):
            raise DataError(
                f'{path}: the prediction for {name!r} is not text; use "" for no answer'
            )
    return content


def read_no_answer_probabilities(path: Path) -> dict[str, float]:
    """Each question's no-answer probability, or any score that rises with it."""
    content = _read_by_id(path, "number")
    for name, value in content.items():
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not abs(value) < math.inf
        ):
            raise DataError(f"{path}: the value for {name!r} is not a finite number")
    return content


def write_by_id(path: Path, values: Iterable[tuple[str, str | float]]) -> None:
    """Write either file. It is pure ASCII, so the official script reads it under any locale."""
    with output_file(path) as file:
        file.write(b"{")
        for index, (name, value) in enumerate(values):
            file.write(f"{',' if index else ''}\n {json.dumps(name)}: {json.dumps(value)}".encode())
        file.write(b"\n}\n")


def _read_by_id(path: Path, what: str) -> dict[str, Any]:
    content = read_json(path)
    if not isinstance(content, dict):
        raise DataError(f"{path} must be one JSON object of question id: {what}")
    return content
