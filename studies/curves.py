"""The loss curves, with a panel for each family."""

from itertools import cycle, groupby
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from quoth.evaluation.report.charts import COLOURS, STYLE
from quoth.storage import atomic_file


def draw_curves(figures: dict[str, Any], path: Path) -> None:
    """From the report's numbers, in which the runs stand in name order."""
    trained = (run for run in figures["runs"] if run["loss"])
    families = [list(own) for _, own in groupby(trained, lambda run: run["name"].split("-")[0])]
    with matplotlib.rc_context(STYLE), atomic_file(path) as file:
        figure = Figure((6.4, 3 * len(families)), layout="constrained")
        for axes, runs in zip(
            figure.subplots(len(families), squeeze=False).flat, families, strict=True
        ):
            axes.set(xlabel="Examples seen (line: train; dots: dev)", ylabel="Loss")
            for run, colour in zip(runs, cycle(COLOURS)):
                train, dev = (np.transpose(run["loss"][split]) for split in ("train", "dev"))
                axes.plot(*train, color=colour, linewidth=1, label=run["name"])
                axes.plot(*dev, "o", color=colour, markersize=4)
            axes.legend(frameon=False)
        figure.savefig(file, format="png", dpi=110)
