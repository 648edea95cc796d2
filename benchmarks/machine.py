"""What a benchmark finds on this machine: its processor and its copy of the data."""

import os
import platform
import re
from pathlib import Path

from quoth.engine.cores import allowed_cores

NOTABLE = ("avx2", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8", "asimddp")


def describe() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = ", ".join(flag for flag in NOTABLE if flag in text.split())
    return f"{name[1] if name else platform.processor()} ({features}), {allowed_cores()} cores"


def default_data(split: str) -> str:
    """The local copy of a SQuAD 2.0 split if there is one, or else the official file's name."""
    folder = os.environ.get("QUOTH_SQUAD_DIR")
    local = sorted(Path(folder).glob(f"squad2-{split}.json*")) if folder else []
    return str(local[0]) if local else f"squad2:{split}"


def other_data(name: str) -> Path | None:
    """A file of another labelled set, if there is a copy beside SQuAD's."""
    path = Path(os.environ.get("QUOTH_SQUAD_DIR", ""), "other", name)
    return path if path.is_file() else None
