"""The packaged sample text, as windows on which a graph is tuned and probed."""

import tomllib
from importlib.resources import files

from quoth.engine.interface import Inputs
from quoth.engine.transformer import Samples
from quoth.reading.tokens import Tokenizer


def sample_windows(tokenizer: Tokenizer, window: int) -> Samples:
    """One window of each sample, in this tokenizer's tokens."""
    texts = tomllib.loads(files("quoth.reading").joinpath("samples.toml").read_text("utf-8"))

    def pack(sample: dict[str, str]) -> Inputs:
        question = tokenizer.split(sample["question"]).ids[: window // 4]
        room = window - tokenizer.overhead(len(question))
        return tokenizer.pack(question, tokenizer.split(sample["context"]).ids[:room])

    return Samples(list(map(pack, texts["tuning"])), list(map(pack, texts["probe"])))
