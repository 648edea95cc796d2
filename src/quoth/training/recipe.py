"""A recipe: every setting of a training run, from a TOML file. This module needs no torch."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from quoth.errors import DataError, InputError
from quoth.settings import Share

PACKAGED = Path(__file__).with_name("recipes")

_BUDGETS = frozenset(["epochs", "max_steps", "minutes"])


class Recipe(BaseModel):
    """docs/training.md describes each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str
    description: str = ""
    published: dict[Literal["exact", "f1", "AvNA"], float] = {}

    network: dict[str, Any] = {}
    encoder: str | None = None
    continues: bool = False
    word_vectors: str | None = None
    vocabulary_size: PositiveInt = 200_000

    window: PositiveInt | None = None
    overlap: NonNegativeInt | None = None
    max_question_tokens: PositiveInt | None = None
    max_answer_tokens: PositiveInt | None = None
    empty_windows: NonNegativeInt = 3
    invented_no_answers: NonNegativeFloat = 0.0

    optimizer: Literal["adadelta", "adam", "adamw"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    betas: tuple[Share, Share] = (0.9, 0.999)
    epsilon: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0.0
    clip: NonNegativeFloat = 5.0
    ema: Share = 0.0
    schedule: Literal["constant", "step", "cyclic", "logarithmic", "linear"] = "constant"
    warmup_share: Share = 0.1
    warmup_steps: PositiveInt = 1000
    period_epochs: PositiveFloat = 5
    step_factor: PositiveFloat = 0.5

    batch_size: PositiveInt = 32
    epochs: PositiveFloat = 2
    max_steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None
    seed: NonNegativeInt = 0
    evaluations: PositiveInt = 10
    evaluation_questions: PositiveInt = 10_000

    device: str = "auto"
    threads: PositiveInt | None = None
    mixed_precision: Literal["auto", "off", "float16", "bfloat16"] = "auto"
    tokens_per_pass: PositiveInt = 4096
    checkpoint_minutes: NonNegativeFloat = 5


def packaged_names() -> list[str]:
    """The recipes that ship with quoth."""
    return sorted(path.stem for path in PACKAGED.glob("*.toml"))


def load_recipe(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """A packaged recipe or the user's own file, with overrides.

    A key that is no setting of the trainer is taken for one of the network's, and checked when
    the network is known.
    """
    settings = _read(_find(str(name), Path()), ())
    overrides = overrides or {}
    if not _BUDGETS.isdisjoint(overrides):  # a budget that is given replaces the recipe's own
        settings |= {"max_steps": None, "minutes": None}
    for key, value in overrides.items():
        if key == "network":
            raise InputError("'network' is a table; set one of its keys, such as network.kind")
        if key in Recipe.model_fields:
            settings[key] = value
        else:
            settings["network"][key.removeprefix("network.")] = value
    try:
        return Recipe(**settings)
    except ValidationError as error:
        raise wrong_setting(error) from error


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`key=value` pairs. A value is read as TOML, or else is text."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"cannot read --set {assignment!r}; write it as key=value")
        try:
            overrides[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            overrides[key] = value
    return overrides


def unknown_setting(key: str, known: Collection[str]) -> InputError:
    """The error for a misspelt key, with the likeliest right one."""
    last = key.rpartition(".")[2].replace("-", "_")
    close = [{"lr": "learning_rate"}[last]] if last == "lr" else get_close_matches(last, known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else "docs/training.md lists them all"
    return InputError(f"there is no setting {key!r}; {hint}")


def wrong_setting(error: ValidationError) -> InputError:
    """The error for a value of the wrong type or size."""
    fault = error.errors()[0]
    return InputError(f"{fault['loc'][0]} cannot be {fault['input']!r}: {fault['msg'].lower()}")


def _find(name: str, beside: Path) -> Path:
    if name in packaged_names():
        return PACKAGED / f"{name}.toml"
    if (beside / name).is_file():
        return beside / name
    close = get_close_matches(name, packaged_names(), n=1)
    hint = f"did you mean {close[0]!r}?" if close else "'quoth recipes' lists them"
    raise InputError(f"there is no recipe or file {name!r}; {hint}")


def _read(path: Path, through: tuple[Path, ...]) -> dict[str, Any]:
    """A file's settings, laid over those of its `base`."""
    if path.resolve() in through:
        raise DataError(f"{path} is its own base; remove its 'base' line")
    try:
        own = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise DataError(f"cannot read the recipe {path}: {error}") from error
    known = [*Recipe.model_fields, "base"]
    if unknown := [key for key in own if key not in known]:
        raise unknown_setting(unknown[0], known)
    network = own.pop("network", {})
    if not isinstance(network, dict):
        raise DataError(f"'network' in {path} must be a table, with the network's name as 'kind'")
    if str(network.get("kind")).endswith(".py"):
        network["kind"] = str((path.parent / network["kind"]).resolve())
    base: dict[str, Any] = {"network": {}}
    if "base" in own:
        base = _read(_find(str(own.pop("base")), path.parent), (*through, path.resolve()))
    # Another network has other settings, and another recipe has not earned the base's scores.
    same_network = network.get("kind") in (None, base["network"].get("kind"))
    if not _BUDGETS.isdisjoint(own):
        base |= {"max_steps": None, "minutes": None}
    identity = {"name": path.stem, "description": "", "published": {}}
    return base | identity | own | {"network": (base["network"] if same_network else {}) | network}
