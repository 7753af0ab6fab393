"""The average of several networks, with errors calibrated on runs they did not train on."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.fields import draw_fields
from galcal.methods.emulator.informative import covering_choice
from galcal.methods.emulator.networks import NETWORKS
from galcal.methods.emulator.residuals import bin_correlation, to_correlation, width

CHUNK = 2048
"""Points in one forward pass, which bounds the memory."""
POOLING = 50
"""A bin needs this many residuals for them to count as much as those of all bins together."""


class Ensemble(Emulator):
    """Each member brings `residuals` and `errors` at its validation runs: (runs, bins), NaN
    where both the run and the prediction are empty. The first `shared` runs are the same for all.
    """

    def __init__(self, recipe: str, members: Sequence[Mapping[str, Array]]) -> None:
        self.members = members
        self.networks = [NETWORKS[recipe](member) for member in members]
        self.error_factor = _bin_factors(members) * _gain_from_averaging(members)
        """sigma is this (bins,) times the mean of the networks' own errors."""

    def mean(self, unit: Array) -> Array:
        parts = [sum(net.mean(chunk) for net in self.networks) for chunk in _chunks(unit)]
        return np.concatenate(parts, dtype=float) / len(self.networks)

    @cached_property
    def own_correlation(self) -> Array:
        scores = np.concatenate([m["residuals"] / m["errors"] for m in self.members])
        return bin_correlation(scores, np.full(len(scores), 1 / len(scores)))

    @property
    def noise_correlation(self) -> Array:
        return self.own_correlation

    def split(self, unit: Array) -> tuple[Array, Array, Array]:
        mean, sigma = self.predict(unit)
        return mean, sigma, 0 * sigma

    def error_fields(self, unit: Array, count: int, rng: np.random.Generator) -> Array:
        mean, own, _ = self.split(unit)
        strays = np.hstack([(net.mean(unit) - mean) / own for net in self.networks])
        return own * draw_fields(
            to_correlation(strays @ strays.T), self.own_correlation, count, rng
        )

    def most_informative(
        self, candidates: Array, targets: Array, count: int, bin_weights: Array, taken: Array
    ) -> Array:
        return covering_choice(candidates, targets, count, taken)

    def predict(self, unit: Array) -> tuple[Array, Array]:
        parts = [np.mean([net.predict(c) for net in self.networks], axis=0) for c in _chunks(unit)]
        mean, error = np.concatenate(parts, axis=1, dtype=float)
        return mean, error * self.error_factor


def _chunks(unit: Array) -> list[Array]:
    return np.split(unit, range(CHUNK, len(unit), CHUNK))


def _bin_factors(members: Sequence[Mapping[str, Array]]) -> Array:
    scores = np.concatenate([member["residuals"] / member["errors"] for member in members])
    counts = np.isfinite(scores).sum(axis=0)
    trust = counts / (counts + POOLING)
    return np.array([width(column) for column in scores.T]) ** trust * width(scores) ** (1 - trust)


def _gain_from_averaging(members: Sequence[Mapping[str, Array]]) -> float:
    """The ensemble's error over one network's, on the runs that none of them trained on."""
    shared = int(members[0]["shared"])
    residuals, errors = (
        np.array([member[name][:shared] for member in members]) for name in ("residuals", "errors")
    )
    return width(residuals.mean(axis=0) / errors.mean(axis=0)) / width(residuals / errors)
