"""BERT, RoBERTa, XLM-R, DistilBERT and ELECTRA: one network under five sets of names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.engine.checkpoint import Checkpoint, Tensor, as_float32
from quoth.engine.interface import Floats, Head, Inputs
from quoth.errors import ModelError

ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert", "electra")
ACTIVATIONS = ("gelu", "gelu_new", "gelu_pytorch_tanh", "relu")
_POSITIONS_FOLLOW_PADDING = ("roberta", "xlm-roberta", "camembert")

_BERT_LAYER = {
    "query": "encoder.layer.{}.attention.self.query",
    "key": "encoder.layer.{}.attention.self.key",
    "value": "encoder.layer.{}.attention.self.value",
    "mix": "encoder.layer.{}.attention.output.dense",
    "attention_norm": "encoder.layer.{}.attention.output.LayerNorm",
    "up": "encoder.layer.{}.intermediate.dense",
    "down": "encoder.layer.{}.output.dense",
    "output_norm": "encoder.layer.{}.output.LayerNorm",
}
_DISTILBERT_LAYER = {
    "query": "transformer.layer.{}.attention.q_lin",
    "key": "transformer.layer.{}.attention.k_lin",
    "value": "transformer.layer.{}.attention.v_lin",
    "mix": "transformer.layer.{}.attention.out_lin",
    "attention_norm": "transformer.layer.{}.sa_layer_norm",
    "up": "transformer.layer.{}.ffn.lin1",
    "down": "transformer.layer.{}.ffn.lin2",
    "output_norm": "transformer.layer.{}.output_layer_norm",
}


@dataclass(frozen=True)
class Affine:
    """A linear layer, whose weight is [in, out], or a LayerNorm, whose weight is [out]."""

    weight: NDArray[Any]
    bias: Floats
    step: Floats | None = None  # once the weight is int8: what 1 is worth in each output


@dataclass(frozen=True, kw_only=True)
class Layer:
    """Self-attention, then a feed-forward block, each with a residual and a norm."""

    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    attention_norm: Affine
    up: Affine
    down: Affine
    output_norm: Affine
    # Once outliers have been moved: what the two residuals and the activation are multiplied by.
    attention_skip: Floats | None = None
    output_skip: Floats | None = None
    hidden_scale: Floats | None = None


@dataclass(frozen=True, kw_only=True)
class Encoder:
    """Everything after the embedding tables, which stay outside the graph."""

    input_norm: Affine
    projection: Affine | None  # small ELECTRAs widen their embeddings
    layers: tuple[Layer, ...]
    output: Affine
    guess: Affine | None = None
    """Estimates the logits from the last feed-forward block's input, so most tokens can skip it."""
    head: Head
    attention_heads: int
    activation: str
    epsilon: float


def is_supported(config: dict[str, Any]) -> bool:
    """Whether our graph computes exactly what transformers would for this configuration."""
    return (
        config.get("model_type") in ARCHITECTURES
        and _activation(config) in ACTIVATIONS
        and config.get("position_embedding_type") in (None, "absolute")
        and not config.get("is_decoder")
        and not config.get("quantization_config")
    )


def longest_window(config: dict[str, Any]) -> int | None:
    """How many tokens the model has positions for, if it has a limit."""
    positions = config.get("max_position_embeddings")
    return positions - _first_position(config) if positions and positions > 0 else None


def read_encoder(checkpoint: Checkpoint, head: Head) -> Encoder:
    """Gather a checkpoint's weights."""
    config, find = checkpoint.config, _finder(checkpoint)

    def affine(name: str) -> Affine:
        return Affine(find(f"{name}.weight").read().T, find(f"{name}.bias").read())

    if config["model_type"] == "distilbert":
        names, depth, heads = _DISTILBERT_LAYER, config.get("n_layers", 6), config.get("n_heads")
    else:
        names, depth = _BERT_LAYER, config.get("num_hidden_layers", 12)
        heads = config.get("num_attention_heads")
    layers: list[dict[str, Any]] = [
        {part: affine(name.format(index)) for part, name in names.items()} for index in range(depth)
    ]
    projects = "electra.embeddings_project.weight" in checkpoint.tensors
    return Encoder(
        input_norm=affine("embeddings.LayerNorm"),
        projection=affine("embeddings_project") if projects else None,
        layers=tuple(Layer(**parts) for parts in layers),
        output=affine("qa_outputs"),
        head=head,
        attention_heads=heads or 12,
        activation=_activation(config),
        epsilon=config.get("layer_norm_eps", 1e-12),
    )


def embedder(checkpoint: Checkpoint) -> Callable[[Inputs], Inputs]:
    """Look tokens up straight in the checkpoint's file: half of a small model is this one table."""
    find = _finder(checkpoint)
    words = find("embeddings.word_embeddings.weight").row_reader()
    positions = find("embeddings.position_embeddings.weight").mapped()
    positions = positions[_first_position(checkpoint.config) :]
    segments = None
    if checkpoint.config["model_type"] != "distilbert":
        segments = find("embeddings.token_type_embeddings.weight").read()

    def embed(inputs: Inputs) -> Inputs:
        ids = inputs["input_ids"]
        vectors = as_float32(words(ids))
        if segments is not None:
            vectors += segments[np.minimum(inputs["token_type_ids"], len(segments) - 1)]
        vectors += as_float32(positions[: len(ids)])
        return {"embeddings": vectors[None]}

    return embed


def _finder(checkpoint: Checkpoint) -> Callable[[str], Tensor]:
    """Find tensors by name, without the architecture's prefix or TensorFlow's words for norms."""
    tensors = {}
    for name, tensor in checkpoint.tensors.items():
        prefix, _, rest = name.partition(".")
        plain = rest if prefix in ARCHITECTURES else name
        tensors[plain.replace(".gamma", ".weight").replace(".beta", ".bias")] = tensor

    def find(name: str) -> Tensor:
        if name not in tensors:
            raise ModelError(
                f"{checkpoint.folder} lacks the tensor {name}; "
                "check that its config.json and its weights belong together"
            )
        return tensors[name]

    return find


def _activation(config: dict[str, Any]) -> str:
    return str(config.get("hidden_act") or config.get("activation") or "gelu")


def _first_position(config: dict[str, Any]) -> int:
    if config.get("model_type") in _POSITIONS_FOLLOW_PADDING:
        return int(config.get("pad_token_id", 1)) + 1
    return 0
