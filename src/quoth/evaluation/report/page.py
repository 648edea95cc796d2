"""Puts the figures, the charts and the errors into one HTML file that loads nothing else."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from quoth.evaluation.report.charts import AXES, charts

FOLDER = Path(__file__).parent


def render(title: str, figures: dict[str, Any], errors: dict[str, Any] | None) -> str:
    """The page. Without `errors` it holds none of the user's text."""
    script = (FOLDER / "page.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=FileSystemLoader(FOLDER), autoescape=True, undefined=StrictUndefined
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html").render(
        title=title,
        figures=figures,
        runs=figures["runs"],
        axes=AXES,
        charts={
            name: f"data:image/svg+xml;base64,{_base64(svg.encode())}"
            for name, svg in charts(figures).items()
        },
        errors=errors,
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()
