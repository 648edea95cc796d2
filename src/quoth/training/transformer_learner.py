"""A Hugging Face encoder, which is saved as a Hugging Face folder again."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

from torch import nn

from quoth.engine.checkpoint import open_checkpoint
from quoth.engine.encoder import is_supported, longest_window
from quoth.networks import transformer
from quoth.networks.layers import Batch
from quoth.reading.loading import Runtime, graphs_of, require_answer_head, usual_manifest
from quoth.reading.manifest import Manifest
from quoth.reading.subwords import SubwordTokenizer
from quoth.reading.tokenizer_files import TOKENIZER_FILES, open_tokenizer
from quoth.training.learner import network_config
from quoth.training.recipe import Recipe


class TransformerLearner:
    """Starts from a pretrained encoder or, if the recipe continues, from a trained reader."""

    def __init__(self, recipe: Recipe, source: Path, stored: Manifest | None) -> None:
        checkpoint = open_checkpoint(source)
        start = stored or usual_manifest(checkpoint)
        if recipe.continues:
            require_answer_head(checkpoint, Path(str(recipe.encoder)))
        config = network_config(transformer, {"head": start.head} | recipe.network)
        self._source = source
        self._network = transformer.Network(config, source)
        self.network: nn.Module = self._network
        self.tokenizer = SubwordTokenizer(open_tokenizer(source))
        self.longest_window = longest_window(checkpoint.config)
        table = {"network": {"kind": "transformer", **asdict(config)}}
        self.manifest = replace(start, head=config.head, source=None, recipe=table)

    def feed(self, batch: Batch) -> Batch:
        """It takes the batch as it is."""
        return batch

    def save(self, folder: Path) -> None:
        """The weights, the configuration and the tokenizer."""
        self._network.pretrained.save_pretrained(folder)
        for weights in folder.glob("*.safetensors"):  # safetensors makes its files private
            shutil.copymode(folder / "config.json", weights)
        for name in TOKENIZER_FILES:
            if (self._source / name).is_file():
                shutil.copyfile(self._source / name, folder / name)
        if not (folder / "tokenizer.json").exists():
            text = open_tokenizer(self._source).to_str()
            (folder / "tokenizer.json").write_text(text, encoding="utf-8")

    def add_int8(self, folder: Path) -> None:
        """The engine's own graph, for the encoders that it has."""
        checkpoint = open_checkpoint(folder)
        if is_supported(checkpoint.config):
            graphs_of(checkpoint, self.manifest, self.tokenizer, Runtime()).ship(folder)
