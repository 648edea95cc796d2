"""Writes an encoder as an ONNX graph of ONNX Runtime's fused operators."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from quoth.engine.encoder import Affine, Encoder, Layer
from quoth.engine.interface import Floats
from quoth.engine.runtime import WEIGHTS_NAME, Graph

FUSED = "com.microsoft"
FINISHED_TOKENS = 32
# Hidden activations are scaled to peak near 1. A token with none above zero must not be blown up.
LEAST_PEAK = np.array(0.25, np.float32)


def write_graph(encoder: Encoder, *, taps: bool = False) -> Graph:
    """The graph from `embeddings` [1, tokens, width] to `logits` [1, tokens, 2].

    With `taps` it also outputs, layer by layer, the inputs of the query, mix, up and down products.
    """
    graph = _Writer(encoder)
    x = graph.norm("embeddings", encoder.input_norm)
    if encoder.projection is not None:
        x = graph.linear(x, encoder.projection)
    for layer in encoder.layers[:-1]:
        x = graph.feed_forward(graph.attend(x, layer), layer)
    x = graph.attend(x, encoder.layers[-1])
    logits = graph.finish(x) if encoder.guess is None else graph.finish_likeliest(x, encoder.guess)
    if encoder.head == "multiplicative":
        start, end = (graph.node("Gather", logits, np.array([i]), axis=2) for i in (0, 1))
        logits = graph.node("Concat", start, graph.node("Mul", start, end), axis=2)
    graph.nodes.append(helper.make_node("Identity", [logits], ["logits"]))

    def declare(name: str, shape: list[int | str] | None = None) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    inputs = [declare("embeddings", [1, "tokens", len(encoder.input_norm.bias)])]
    outputs = [declare(name) for name in ["logits", *(graph.taps if taps else [])]]
    constants, weights = _pack(graph.constants)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "reader", inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )
    return Graph(model.SerializeToString(), weights)


def _pack(constants: dict[str, NDArray[Any]]) -> tuple[list[TensorProto], bytes]:
    """Keep the matrices out of the protobuf, which is slow to parse and holds at most 2 GB."""
    tensors, weights = [], io.BytesIO()
    for name, array in constants.items():
        if array.ndim < 2:
            tensors.append(numpy_helper.from_array(array, name))
            continue
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": WEIGHTS_NAME, "offset": weights.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        weights.write(array.tobytes())
        tensors.append(tensor)
    return tensors, weights.getvalue()


class _Writer:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.nodes: list[NodeProto] = []
        self.constants: dict[str, NDArray[Any]] = {}
        self.taps: list[str] = []

    def attend(self, x: str, layer: Layer) -> str:
        attended = self.node(
            "MultiHeadAttention",
            *(self.linear(x, part) for part in (layer.query, layer.key, layer.value)),
            domain=FUSED,
            num_heads=self.encoder.attention_heads,
        )
        mixed = self.linear(attended, layer.mix)
        self.taps += [x, attended]
        return self.add_and_norm(mixed, x, layer.attention_skip, layer.attention_norm)

    def feed_forward(self, y: str, layer: Layer) -> str:
        hidden = self.activate(self.linear(y, layer.up))
        self.taps += [y, hidden]
        if layer.hidden_scale is None:
            fed = self.linear(hidden, layer.down)
        else:
            fed = self.linear_by_token(self.node("Mul", hidden, layer.hidden_scale), layer.down)
        return self.add_and_norm(fed, y, layer.output_skip, layer.output_norm)

    def finish(self, x: str) -> str:
        return self.linear(self.feed_forward(x, self.encoder.layers[-1]), self.encoder.output)

    def finish_likeliest(self, x: str, guess: Affine) -> str:
        """Finish only "no answer" and the likeliest tokens. The rest keep their guessed logits.

        No token affects another after the last attention, so those that are finished lose nothing.
        """
        guessed = self.linear(x, guess)  # [1, tokens, 2]
        promise = self.node("ReduceMax", guessed, axes=[0, 2], keepdims=0)
        count = self.node("Min", self.node("Shape", promise), np.array([FINISHED_TOKENS]))
        self.nodes.append(helper.make_node("TopK", [promise, count], ["promises", "likeliest"]))
        chosen = self.node("Concat", np.array([0]), "likeliest", axis=0)
        finished = self.finish(self.node("Gather", x, chosen, axis=1))
        places = self.node("Reshape", chosen, np.array([1, -1, 1]))
        places = self.node("Expand", places, np.array([1, 1, 2]))
        return self.node("ScatterElements", guessed, places, finished, axis=1)

    def activate(self, x: str) -> str:
        if self.encoder.activation == "relu":
            return self.node("Relu", x)
        exact = self.encoder.activation == "gelu"
        return self.node("Gelu" if exact else "FastGelu", x, domain=FUSED)

    def add_and_norm(self, x: str, skip: str, skip_scale: Floats | None, norm: Affine) -> str:
        if skip_scale is not None:
            skip = self.node("Mul", skip, skip_scale)
        return self.norm(self.node("Add", x, skip), norm)

    def norm(self, x: str, norm: Affine) -> str:
        epsilon = self.encoder.epsilon
        return self.node("LayerNormalization", x, norm.weight, norm.bias, epsilon=epsilon)

    def linear(self, x: str, linear: Affine) -> str:
        if linear.step is None:
            return self.node("Add", self.node("MatMul", x, linear.weight), linear.bias)
        operands = (x, linear.weight, linear.step, "", linear.bias)
        return self.node("DynamicQuantizeMatMul", *operands, domain=FUSED)

    def linear_by_token(self, x: str, linear: Affine) -> str:
        """A product in which each token, not only the largest, uses the whole int8 range."""
        peak = self.node("Max", self.node("ReduceMax", x, axes=[2]), LEAST_PEAK)
        even = self.node("Mul", x, self.node("Reciprocal", peak))
        product = self.linear(even, Affine(linear.weight, np.zeros_like(linear.bias), linear.step))
        return self.node("Add", self.node("Mul", product, peak), linear.bias)

    def node(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        """Add an operator and return its output's name. Arrays become constants."""
        output = f"{operator}_{len(self.nodes)}"
        names = []
        for index, operand in enumerate(operands):
            if isinstance(operand, str):
                names.append(operand)
            else:
                names.append(f"{output}_constant_{index}")
                self.constants[names[-1]] = operand
        self.nodes.append(helper.make_node(operator, names, [output], output, **attributes))
        return output
