"""The report's charts, as SVG that can be saved from the page and put in a paper."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#555555", "#b8a900")
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "quoth",
    "text.parse_math": False,  # a run's name is text
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}
AXES = {
    "question_word": "Question word",
    "answer_length": "Words in the answer",
    "context_length": "Words in the context",
}

Runs = Sequence[tuple[dict[str, Any], str]]
"""Each run's figures, with its colour."""


def charts(figures: dict[str, Any]) -> dict[str, str]:
    """Each chart that there is data for, by name."""
    runs = [(run, COLOURS[n % len(COLOURS)]) for n, run in enumerate(figures["runs"])]
    drawn = {name: _svg(_slices, runs, name) for name in AXES}
    if sure := [(run, colour) for run, colour in runs if run["confidence"]]:
        drawn |= {"reliability": _svg(_reliability, sure), "coverage": _svg(_coverage, sure)}
    if trained := [(run, colour) for run, colour in runs if run["loss"]]:
        drawn["loss"] = _svg(_loss, trained)
    return drawn


def _svg(draw: Callable[..., list[Any]], runs: Runs, *arguments: str) -> str:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
        figure = Figure((5.6, 3.4 + 0.2 * ((len(runs) + 1) // 2)), layout="constrained")
        handles = draw(figure.add_subplot(), runs, *arguments)
        names = [run["name"] for run, _ in runs]
        figure.legend(handles, names, loc="outside upper center", ncols=2, frameon=False)
        out = io.StringIO()
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    return out.getvalue()


def _slices(axes: Axes, runs: Runs, name: str) -> list[Any]:
    groups, width = runs[0][0]["slices"][name], 0.8 / len(runs)
    places = np.arange(len(groups))
    axes.set_xticks(places + 0.4 - width / 2, list(groups), fontsize=8.5)
    axes.set(xlabel=AXES[name], ylabel="Exact match (%)", ylim=(0, 100))
    axes.grid(False, axis="x")
    return [
        axes.bar(
            places + n * width,
            [g["exact"] for g in run["slices"][name].values()],
            width,
            color=colour,
        )
        for n, (run, colour) in enumerate(runs)
    ]


def _reliability(axes: Axes, runs: Runs) -> list[Any]:
    axes.plot([0, 1], [0, 1], ":", color="#888888")
    axes.set(xlabel="Confidence", ylabel="Share exactly right", xlim=(0, 1), ylim=(0, 1.02))
    return _lines(axes, runs, "bins", "confidence")


def _coverage(axes: Axes, runs: Runs) -> list[Any]:
    axes.set(
        xlabel="Share of results kept, surest first", ylabel="Share exactly right", xlim=(0, 1.02)
    )
    return _lines(axes, runs, "coverage", "share")


def _lines(axes: Axes, runs: Runs, series: str, x: str) -> list[Any]:
    handles = []
    for run, colour in runs:
        points = [(point[x], point["accuracy"]) for point in run["confidence"][series]]
        handles += axes.plot(*zip(*points, strict=True), "o-", color=colour, markersize=3)
    return handles


def _loss(axes: Axes, runs: Runs) -> list[Any]:
    axes.set(xlabel="Examples seen (line: train; dots: dev)", ylabel="Loss")
    handles = []
    for run, colour in runs:
        train, dev = (np.reshape(run["loss"][split], (-1, 2)).T for split in ("train", "dev"))
        handles += axes.plot(*train, color=colour, linewidth=1, alpha=0.7)
        axes.plot(*dev, "o--", color=colour, markersize=5)
    return handles
