"""The average of several networks, with errors calibrated on runs they did not train on."""

from collections.abc import Mapping, Sequence

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.networks import NETWORKS

CHUNK = 2048
"""Points in one forward pass, which bounds the memory."""
POOLING = 50
"""A bin needs this many residuals for them to count as much as those of all bins together."""


class Ensemble:
    """Each member brings `residuals` and `errors` at its validation runs: (runs, bins), NaN
    where both the run and the prediction are empty. The first `shared` runs are the same for all.
    """

    def __init__(self, recipe: str, members: Sequence[Mapping[str, Array]]) -> None:
        self.networks = [NETWORKS[recipe](member) for member in members]
        self.error_factor = _bin_factors(members) * _gain_from_averaging(members)
        """sigma is this (bins,) times the mean of the networks' own errors."""

    def mean(self, unit: Array) -> Array:
        parts = [sum(net.mean(chunk) for net in self.networks) for chunk in _chunks(unit)]
        return np.concatenate(parts, dtype=float) / len(self.networks)

    def predict(self, unit: Array) -> tuple[Array, Array]:
        parts = [np.mean([net.predict(c) for net in self.networks], axis=0) for c in _chunks(unit)]
        mean, error = np.concatenate(parts, axis=1, dtype=float)
        return mean, error * self.error_factor


def _chunks(unit: Array) -> list[Array]:
    return np.split(unit, range(CHUNK, len(unit), CHUNK))


def _width(scores: Array) -> float:
    """The standard deviation whose 68% and 95% intervals best hold heavy-tailed `scores`."""
    sizes = np.abs(scores[np.isfinite(scores)])
    if not sizes.size:
        return 1.0
    inner, outer = np.quantile(sizes, [0.6827, 0.95])
    return max(float(np.sqrt(inner * outer / 1.96)), 1e-6)


def _bin_factors(members: Sequence[Mapping[str, Array]]) -> Array:
    scores = np.concatenate([member["residuals"] / member["errors"] for member in members])
    counts = np.isfinite(scores).sum(axis=0)
    trust = counts / (counts + POOLING)
    return np.array([_width(column) for column in scores.T]) ** trust * _width(scores) ** (
        1 - trust
    )


def _gain_from_averaging(members: Sequence[Mapping[str, Array]]) -> float:
    """The ensemble's error over one network's, on the runs that none of them trained on."""
    shared = int(members[0]["shared"])
    residuals, errors = (
        np.array([member[name][:shared] for member in members]) for name in ("residuals", "errors")
    )
    return _width(residuals.mean(axis=0) / errors.mean(axis=0)) / _width(residuals / errors)
