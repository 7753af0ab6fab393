"""One small network fitted to an emulator that is too large for the page."""

import warnings
from itertools import pairwise

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.problem.space import Space

POINTS, TESTS = 12_000, 1000
"""Fitted, and kept to measure its error. Half are near the posterior, and half anywhere."""
WIDTHS, LAYERS = (96, 64, 32, 16), 3
"""The widest that fits the budget is used."""
RATES, EPOCHS, BATCH = (4e-3, 1.3e-3, 4e-4, 1e-4), 10, 128
"""It is trained for this many epochs at each rate."""
STRAY = 0.1
"""In the unit cube: how far a slider is usually moved from a posterior draw."""
ERROR_WEIGHT = 0.05
"""An error bar is drawn to a few per cent, so its logarithm counts less than the curve."""


def fit_stand_in(
    emulator: Emulator, space: Space, draws: Array, budget: int
) -> tuple[dict[str, Array], dict[str, float]]:
    """Its arrays, within about `budget` bytes, and how far it is from the emulator in dex.

    It gives log10 y and then the logarithm of the emulator's error, for each bin. `miss` is its
    own root-mean-square error in each bin, near the posterior or anywhere, whichever is larger.
    """
    rng, count = np.random.default_rng(0), POINTS + TESTS
    unit = rng.uniform(-STRAY, 1 + STRAY, (count, len(space)))
    unit[::2] = rng.choice(draws, count // 2)
    unit[::4] += rng.normal(0, STRAY, unit[::4].shape)
    unit = space.snap(unit.clip(0, 1))
    parts = (emulator.predict(part) for part in np.array_split(unit, count // TESTS))
    mean, sigma = np.concatenate(list(parts), axis=1)
    outputs, bins = np.hstack([mean, np.log(sigma + 1e-4)]), mean.shape[1]
    centre = outputs.mean(axis=0)
    spread = (mean.std(axis=0).mean() + 1e-9) * np.repeat([1, 1 / ERROR_WEIGHT], bins)
    inputs, targets = (a.astype(np.float32) for a in (4 * unit - 2, (outputs - centre) / spread))

    def size(width: int) -> int:
        sizes = pairwise([len(space), *[width] * LAYERS, 2 * bins])
        return 4 * sum((inputs + 1) * outputs for inputs, outputs in sizes) + 40 * bins

    width = next((width for width in WIDTHS if size(width) <= budget), WIDTHS[-1])
    network = _trained(inputs[:POINTS], targets[:POINTS], width)
    misses = (network.predict(inputs[POINTS:]) * spread + centre - outputs[POINTS:])[:, :bins]
    near, anywhere = (np.sqrt(np.square(misses[first::2]).mean(axis=0)) for first in (0, 1))
    arrays = {"centre": centre, "spread": spread, "miss": np.maximum(near, anywhere)}
    for layer, pair in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
        arrays[f"weights_{layer}"], arrays[f"bias_{layer}"] = pair
    return arrays, {"near": float(near.mean()), "anywhere": float(anywhere.mean())}


def _trained(inputs: Array, targets: Array, width: int) -> MLPRegressor:
    network = MLPRegressor(
        hidden_layer_sizes=[width] * LAYERS, alpha=0, batch_size=BATCH, random_state=0
    )
    for rate in RATES:
        network.set_params(
            learning_rate_init=rate,
            max_iter=EPOCHS,
            warm_start=True,
            n_iter_no_change=len(RATES) * EPOCHS,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(inputs, targets)
    return network
