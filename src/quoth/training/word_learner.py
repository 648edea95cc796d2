"""A word-level network: its vocabulary and vectors, and its export to ONNX."""

import copy
import logging
import warnings
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn

from quoth.data.example import Example
from quoth.data.named import GLOVE, download
from quoth.data.vectors import read_vectors
from quoth.engine.checkpoint import WEIGHTS
from quoth.engine.words import GRAPH_FILES, VECTORS, look_up, open_vectors
from quoth.errors import InputError, ModelError, first_line
from quoth.networks import transformer
from quoth.networks.layers import Batch
from quoth.reading.manifest import Manifest
from quoth.reading.windows import Windowing
from quoth.reading.words import WordTokenizer, spellings, words_in
from quoth.training.checkpoints import save_tensors
from quoth.training.learner import built_in_networks, network_config, network_module
from quoth.training.recipe import Recipe

SIDES = ("context", "question")


class WordLearner:
    """The word vectors are frozen, so they stay outside the network, as they do when answering."""

    longest_window: int | None = None

    def __init__(
        self,
        module: ModuleType,
        table: dict[str, Any],
        tokenizer: WordTokenizer,
        vectors: NDArray[np.float16],
        windowing: Windowing,
    ) -> None:
        config = network_config(module, table)
        try:
            self.network: nn.Module = module.Network(config, vectors.shape[1])
        except (ValueError, ZeroDivisionError) as error:
            raise InputError(f"the network cannot be built: {first_line(error)}") from error
        self.tokenizer = tokenizer
        self._vectors = vectors
        self._on_device = torch.from_numpy(vectors)
        recipe = {"network": {"kind": table["kind"], **asdict(config)}}
        self.manifest = Manifest(kind="words", windowing=windowing, recipe=recipe)

    @classmethod
    def new(cls, recipe: Recipe, examples: Sequence[Example]) -> Self:
        """With random weights. The vocabulary is the commonest words and those of `examples`."""
        module = network_module(recipe.network.get("kind"))
        network_config(module, recipe.network)  # a misspelt key must not wait for a download
        texts = {text for example in examples for text in (example.question, example.context)}
        used = {word for text in texts for word in words_in(text)}
        wanted = {form for word in used for form in spellings(word)}
        path = Path(recipe.word_vectors) if recipe.word_vectors else download(GLOVE)
        words, vectors = read_vectors(path, recipe.vocabulary_size, wanted)
        return cls(module, recipe.network, WordTokenizer(words), vectors, Windowing(window=400))

    @classmethod
    def continued(cls, recipe: Recipe, folder: Path, manifest: Manifest) -> Self:
        """From a trained folder."""
        stored = (manifest.recipe or {}).get("network", {})
        if stored.get("kind") not in built_in_networks() and "kind" not in recipe.network:
            # Only the user, never a model folder, may name code to run.
            raise ModelError(f"{folder} has a network of its own; --set network.kind to its file")
        transformers_only = {field.name for field in fields(transformer.Config)}
        table = stored | {k: v for k, v in recipe.network.items() if k not in transformers_only}
        tokenizer, vectors = WordTokenizer.open(folder), np.array(open_vectors(folder))
        learner = cls(network_module(table["kind"]), table, tokenizer, vectors, manifest.windowing)
        try:
            learner.network.load_state_dict(load_file(folder / WEIGHTS))
        except (RuntimeError, OSError) as error:
            raise ModelError(
                f"the weights in {folder} do not fit this network; leave its sizes as they were"
            ) from error
        learner.manifest = learner.manifest.deciding_by(manifest.decider)
        return learner

    def feed(self, batch: Batch) -> Batch:
        """The batch, with each word's vector."""
        table = self._on_device = self._on_device.to(batch["context_words"].device)
        return batch | {f"{side}_vectors": table[batch[f"{side}_words"]].float() for side in SIDES}

    def save(self, folder: Path) -> None:
        """The weights, the vocabulary, the vectors and the graph."""
        save_tensors(folder / WEIGHTS, self.network.state_dict())
        save_tensors(folder / VECTORS, {"vectors": self._on_device})
        self.tokenizer.save(folder)
        texts = ("Who is there ?", "Ada is at the door , and it is raining .")
        window = self.tokenizer.pack(*(self.tokenizer.split(text).ids for text in texts))
        inputs = {name: torch.tensor(x[None]) for name, x in look_up(self._vectors, window).items()}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the export is checked against the network instead
            torch.onnx.export(
                _Unpadded(copy.deepcopy(self.network).cpu(), list(inputs)).eval(),
                tuple(inputs.values()),
                folder / GRAPH_FILES["float32"],
                input_names=list(inputs),
                output_names=["logits"],
                dynamic_axes={name: {1: name.partition("_")[0]} for name in inputs}
                | {"logits": {1: "context"}},
                opset_version=17,
                dynamo=False,
            )

    def add_int8(self, folder: Path) -> None:
        """ONNX Runtime's dynamic int8, with 7-bit weights so that no processor can saturate."""
        from onnxruntime.quantization import quantize_dynamic

        logging.disable(logging.WARNING)  # it gives advice through the root logger
        try:
            quantize_dynamic(
                folder / GRAPH_FILES["float32"],
                folder / GRAPH_FILES["int8"],
                op_types_to_quantize=["MatMul"],  # it spoils an LSTM that is used twice
                per_channel=True,
                reduce_range=True,
            )
        finally:
            logging.disable(logging.NOTSET)


class _Unpadded(nn.Module):
    """The network as the engine calls it: one window, so every token is real."""

    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: Tensor) -> Tensor:
        batch = dict(zip(self.names, inputs, strict=True))
        for side in SIDES:
            batch[f"{side}_mask"] = torch.ones_like(batch[f"{side}_vectors"][:, :, 0]).bool()
        return self.network(batch)  # type: ignore[no-any-return]
