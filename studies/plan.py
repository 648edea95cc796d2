"""The studies' runs and ensembles, and the profile that fits them to a machine."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from quoth.errors import DataError, InputError
from quoth.reading.rules import Rule
from quoth.training.recipe import Recipe, load_recipe, packaged_names

PROFILES = Path(__file__).with_name("profiles")


@dataclass(frozen=True)
class Team:
    """A published ensemble."""

    name: str
    members: tuple[str, ...]
    rule: Rule
    published: dict[str, float]


def _max_pair(members: tuple[str, ...], exact: float, f1: float) -> Team:
    return Team(f"max-pair-{len(members)}", members, Rule("max-pair"), {"exact": exact, "f1": f1})


def _vote(name: str, weights: Mapping[str, float], exact: float, f1: float) -> Team:
    rule = Rule("vote", tuple(weights.values()))
    return Team(f"vote-{name}", tuple(weights), rule, {"exact": exact, "f1": f1})


# The first study does not name its members: 3 BiDAFs and 2 QANets, and then 4 and 3.
_BIDAFS = tuple(f"bidaf-attention-char200{seed}" for seed in ("", "-seed1", "-seed2", "-seed3"))
_QANETS = ("qanet-char200", "qanet-stochastic-depth", "qanet-char-cnn")
_BERTS = ("bert-128-multiplicative", "bert-128", "bert-256", "bert-384")
TEAMS = (
    _max_pair(_BIDAFS[:3] + _QANETS[:2], 69.05, 71.78),
    _max_pair(_BIDAFS + _QANETS, 69.47, 71.96),
    _vote("11-short", dict.fromkeys(_BERTS[:2], 1), 73.05, 75.85),
    _vote("112", dict(zip(_BERTS[:3], (1, 1, 2), strict=True)), 74.68, 77.30),
    _vote("11-long", dict.fromkeys(_BERTS[2:], 1), 74.79, 77.60),
    _vote("1111", dict.fromkeys(_BERTS, 1), 75.62, 78.11),
    _vote("1122", dict(zip(_BERTS, (1, 1, 2, 2), strict=True)), 75.72, 78.34),
)


@dataclass(frozen=True)
class Planned:
    """One model to train."""

    name: str
    recipe: Recipe
    overrides: dict[str, Any]


@dataclass(frozen=True)
class Profile:
    """Overrides for the recipes whose names match a pattern, and other members for ensembles."""

    name: str = "published"
    recipes: dict[str, dict[str, Any]] = field(default_factory=dict)
    ensembles: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str) -> "Profile":
        """The published settings, one of our profiles, or a file."""
        if name == cls.name:
            return cls()
        path = Path(name) if name.endswith(".toml") else PROFILES / f"{name}.toml"
        try:
            return cls(path.stem, **tomllib.loads(path.read_text("utf-8-sig")))
        except (OSError, ValueError, TypeError) as error:
            raise DataError(f"cannot read the profile {path}: {error}") from error

    @property
    def teams(self) -> list[Team]:
        """The ensembles, with this profile's members."""
        return [replace(t, members=tuple(self.ensembles.get(t.name, t.members))) for t in TEAMS]

    def runs(
        self, extra: Iterable[str], seeds: Iterable[int], only: Iterable[str], vectors: str | None
    ) -> list[Planned]:
        """Every recipe, and the seeds that the ensembles need; `only` has patterns of names."""
        recipes = [*packaged_names(), *extra]
        if len({Path(recipe).stem for recipe in recipes}) < len(recipes):
            raise InputError("two recipes have the same name; rename your file")
        members = (name.partition("-seed") for team in self.teams for name in team.members)
        wanted = [(recipe, seed) for seed in (0, *seeds) for recipe in recipes]
        wanted += [(recipe, int(seed)) for recipe, _, seed in members if seed]
        planned = [self._plan(*run, vectors) for run in dict.fromkeys(wanted)]
        for pattern in only:
            if not any(fnmatch(run.name, pattern) for run in planned):
                raise InputError(f"no run is named {pattern!r}")
        return [run for run in planned if any(fnmatch(run.name, p) for p in only or "*")]

    def _plan(self, source: str, seed: int, vectors: str | None) -> Planned:
        plain = load_recipe(source)
        overrides = {
            key: value
            for pattern, own in self.recipes.items()
            if fnmatch(plain.name, pattern)
            for key, value in own.items()
        }
        given = {"seed": seed} if seed else {}
        given |= {"word_vectors": vectors} if vectors and not plain.encoder else {}
        name = f"{plain.name}-seed{seed}" if seed else plain.name
        usual = plain.model_dump(mode="json") | plain.network
        changed = {key: value for key, value in overrides.items() if usual.get(key) != value}
        return Planned(name, load_recipe(source, overrides | given), changed)
