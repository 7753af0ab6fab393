"""Forward passes of the trained networks, in NumPy and single precision.

A network is a dict of arrays. Layer i is `x @ weights_i + bias_i`; the last one gives log10 y.
"""

from collections.abc import Mapping

import numpy as np

from galcal.arrays import Array

LEAK = 0.3
"""Slope of the `madar` activation below zero."""
ERROR_LAYERS = ("error_0", "error_1")


def features(unit: Array, offset: Array) -> Array:
    """Inputs of a `residual` network: each coordinate and a logarithm of it."""
    return np.concatenate([unit, np.log(unit + offset)], axis=-1)


class Network:
    """A `madar` network: a stack of leaky rectifiers, with no error of its own."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        depth = sum(name.removeprefix("weights_").isdigit() for name in arrays)
        self.layers = [self._layer(index) for index in range(depth)]

    def mean(self, unit: Array) -> Array:
        return self._log_y(self._hidden(unit))

    def predict(self, unit: Array) -> tuple[Array, Array]:
        """log10 y, and an error that is right only up to a factor in each bin."""
        mean = self.mean(unit)
        return mean, np.ones_like(mean)

    def _log_y(self, hidden: Array) -> Array:
        return np.minimum(_dense(hidden, self.layers[-1]), self.arrays["ceiling"], dtype=np.float32)

    def _layer(self, name: int | str) -> tuple[Array, Array]:
        return self.arrays[f"weights_{name}"], self.arrays[f"bias_{name}"]

    def _standardised(self, inputs: Array) -> Array:
        return ((inputs - self.arrays["centre"]) / self.arrays["spread"]).astype(np.float32)

    def _hidden(self, unit: Array) -> Array:
        hidden = self._standardised(unit)
        for layer in self.layers[:-1]:
            hidden = _dense(hidden, layer)
            np.maximum(hidden, LEAK * hidden, out=hidden)
        return hidden


class ResidualNetwork(Network):
    """Residual blocks of gated SiLU units, with a second head for the logarithm of the error."""

    def predict(self, unit: Array) -> tuple[Array, Array]:
        hidden = self._hidden(unit)
        first, second = map(self._layer, ERROR_LAYERS)
        log_error = _dense(_silu(_dense(hidden, first)), second)
        return self._log_y(hidden), np.exp(np.clip(log_error, -9, 2))

    def _hidden(self, unit: Array) -> Array:
        hidden = _dense(self._standardised(features(unit, self.arrays["offset"])), self.layers[0])
        for inner, outer in zip(self.layers[1:-1:2], self.layers[2:-1:2], strict=True):
            both, width = _dense(hidden, inner), len(outer[0])
            hidden += _dense(_silu(both[:, :width]) * both[:, width:], outer)
        return hidden


NETWORKS = {"madar": Network, "residual": ResidualNetwork}


def _dense(inputs: Array, layer: tuple[Array, Array]) -> Array:
    outputs = inputs @ layer[0]
    outputs += layer[1]
    return outputs


def _silu(x: Array) -> Array:
    """x / (1 + exp(-x)), written so that it cannot overflow."""
    half = 0.5 * x
    return half + half * np.tanh(half)
