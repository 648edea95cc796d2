"""Turns an encoder into int8: moves activation outliers into the weights, then rounds those.

int8 has one scale for a whole activation, so a few wide channels would leave the rest with almost
no precision. Weights have a scale per output and can take that width instead. The idea is from
SmoothQuant (Xiao et al., 2023) and Outlier Suppression+ (Wei et al., 2023).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from quoth.engine.encoder import Affine, Encoder, Layer
from quoth.engine.graph import write_graph
from quoth.engine.guess import fit_guess
from quoth.engine.interface import Floats, Inputs
from quoth.engine.runtime import open_session

TAPS_PER_LAYER = 4


@dataclass(frozen=True)
class _Channels:
    """What each channel of one activation did on the sample windows."""

    low: Floats
    high: Floats
    mean: Floats


@dataclass(frozen=True)
class _Shift:
    """Replaces an activation x with (x - centre) / scale, without changing the network."""

    centre: Floats
    scale: Floats
    mean: Floats

    def produce(self, source: Affine) -> Affine:
        return Affine(source.weight / self.scale, (source.bias - self.centre) / self.scale)

    def restore(self, last_before_residual: Affine) -> Affine:
        """The residual gets its centre back here, and its scale from one multiplication."""
        return replace(last_before_residual, bias=last_before_residual.bias + self.centre)

    def consume(self, linear: Affine) -> Affine:
        """The int8 layer that takes the shifted activation, and is exact on its mean."""
        weight, step = round_weights(linear.weight * self.scale[:, None])
        wanted = np.einsum("i,io->o", self.mean, linear.weight)
        got = np.einsum("i,io->o", (self.mean - self.centre) / self.scale, weight) * step
        return Affine(weight, linear.bias + wanted - got, step)


def quantize(encoder: Encoder, samples: Sequence[Inputs], threads: int) -> Encoder:
    """The int8 encoder, tuned on a few windows of the graph's own input."""
    seen, last_inputs, logits = _measure(encoder, samples, threads)
    by_layer = [seen[at : at + TAPS_PER_LAYER] for at in range(0, len(seen), TAPS_PER_LAYER)]
    entries = [
        _balance(channels[0], layer.query, layer.key, layer.value)
        for layer, channels in zip(encoder.layers, by_layer, strict=True)
    ]
    layers = tuple(map(_quantize_layer, encoder.layers, by_layer, entries, [*entries[1:], None]))
    last = _balance(by_layer[-1][2], encoder.layers[-1].up)
    shifted = [(x - last.centre) / last.scale for x in last_inputs]
    guess = fit_guess(shifted, logits) if encoder.head == "linear" else None
    encoder = replace(encoder, layers=layers, guess=guess)
    if encoder.projection is not None:
        return replace(encoder, projection=entries[0].produce(encoder.projection))
    return replace(encoder, input_norm=entries[0].produce(encoder.input_norm))


def round_weights(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Round [in, out] weights, with a step for each output, so that no processor can saturate.

    Without VNNI, x86 adds each two neighbouring products in 16 bits. Activations reach 255, so
    the sum is safe when the two weights add up to no more than 128.
    """
    pairs = weight[:-1:2] + weight[1::2]
    reach = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0))
    step = np.where(reach > 0, reach / 127, 1).astype(np.float32)
    return np.rint(weight / step).astype(np.int8), step


def _quantize_layer(
    layer: Layer, seen: Sequence[_Channels], entry: _Shift, next_entry: _Shift | None
) -> Layer:
    attended, middle = _balance(seen[1], layer.mix), _balance(seen[2], layer.up)
    hidden = _balance_sparse(seen[3], layer.down)
    return Layer(
        query=entry.consume(layer.query),
        key=entry.consume(layer.key),
        # Attention averages the values, so a shift of theirs passes straight through it.
        value=entry.consume(attended.produce(layer.value)),
        mix=entry.restore(attended.consume(layer.mix)),
        attention_skip=entry.scale,
        attention_norm=middle.produce(layer.attention_norm),
        up=middle.consume(layer.up),
        hidden_scale=np.reciprocal(hidden.scale),
        down=middle.restore(hidden.consume(layer.down)),
        output_skip=middle.scale,
        output_norm=next_entry.produce(layer.output_norm) if next_entry else layer.output_norm,
    )


def _balance(seen: _Channels, *consumers: Affine) -> _Shift:
    """Share each channel's width evenly between the activation and the weights."""
    reach = _floored((seen.high - seen.low) / 2)
    return _Shift((seen.high + seen.low) / 2, np.sqrt(reach / _strength(consumers)), seen.mean)


def _balance_sparse(seen: _Channels, consumer: Affine) -> _Shift:
    """The same after the activation function, where a channel quiet so far may fire later."""
    reach = np.maximum(seen.high, 0) + 1
    scale = np.sqrt(reach / _strength([consumer]))
    return _Shift(np.zeros_like(scale), scale * np.median(reach / scale), seen.mean)


def _strength(consumers: Sequence[Affine]) -> Floats:
    """The root mean square of the weights that each input channel meets."""
    squares = np.mean([np.square(linear.weight).mean(axis=1) for linear in consumers], axis=0)
    return _floored(np.sqrt(squares))


def _floored(sizes: Floats) -> Floats:
    """Keeps a dead channel from being blown up to the size of the live ones."""
    floored: Floats = np.maximum(sizes, np.float32(0.01 * np.median(sizes) + 1e-12))
    return floored


def _measure(
    encoder: Encoder, samples: Sequence[Inputs], threads: int
) -> tuple[list[_Channels], list[Floats], list[Floats]]:
    """Run the float32 graph: its taps, then each sample's last feed-forward input and logits."""
    session = open_session(write_graph(encoder, taps=True), threads)
    summaries, last_inputs, logits = [], [], []
    for sample in samples:
        output, *taps = (batch[0] for batch in session.run(None, sample))
        summaries.append([(tap.min(0), tap.max(0), tap.mean(0)) for tap in taps])
        last_inputs.append(taps[-2])
        logits.append(output)
    by_tap = (np.stack(windows, axis=1) for windows in zip(*summaries, strict=True))
    seen = [_Channels(low.min(0), high.max(0), mean.mean(0)) for low, high, mean in by_tap]
    return seen, last_inputs, logits
