"""The average of several networks, with errors calibrated on runs they did not train on."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.fields import draw_fields
from galcal.methods.emulator.informative import covering_choice
from galcal.methods.emulator.networks import NETWORKS
from galcal.methods.emulator.residuals import bin_correlation, nearness, to_correlation, width

CHUNK = 2048
"""Points in one forward pass, which bounds the memory."""
PROBES = 200
"""Random points at which members are compared, if they do not name their validation points."""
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
        """Midway between that of the residuals, which hold noise, and that of the members' strays
        from their mean, which miss the errors that all members make."""
        if len(self.networks) == 1:
            return self.noise_correlation
        unit, near = self._probes
        strays = self._strays(unit)[1:]  # They sum to zero, so one adds nothing.
        among_members = bin_correlation(np.vstack(list(strays)), np.tile(near, len(strays)))
        return (among_members + self.noise_correlation) / 2

    @cached_property
    def noise_correlation(self) -> Array:
        """That of the residuals. Runs that all members share count once."""
        shared = int(self.members[0]["shared"])
        rows = [slice(shared if index else 0, None) for index in range(len(self.members))]
        pairs = list(zip(self.members, rows, strict=True))
        scores = np.concatenate([(m["residuals"] / m["errors"])[part] for m, part in pairs])
        distances = np.concatenate([_distances(m)[part] for m, part in pairs])
        return bin_correlation(scores, nearness(distances))

    def split(self, unit: Array) -> tuple[Array, Array, Array]:
        mean, sigma = self.predict(unit)
        return mean, sigma * np.sqrt(self._own_share), sigma * np.sqrt(1 - self._own_share)

    def error_fields(self, unit: Array, count: int, rng: np.random.Generator) -> Array:
        """Points are as correlated as the members' strays. A lone network has none, and its
        error is taken to vary as its output does."""
        mean, own, _ = self.split(unit)
        if len(self.networks) > 1:
            patterns = np.hstack(list(self._strays(unit)))
        else:
            patterns = (mean - mean.mean(axis=0)) / own
        points = to_correlation(patterns @ patterns.T)
        return own * draw_fields(points, self.own_correlation, count, rng)

    def most_informative(
        self, candidates: Array, targets: Array, count: int, bin_weights: Array, taken: Array
    ) -> Array:
        return covering_choice(candidates, targets, count, taken)

    def predict(self, unit: Array) -> tuple[Array, Array]:
        parts = [np.mean([net.predict(c) for net in self.networks], axis=0) for c in _chunks(unit)]
        mean, error = np.concatenate(parts, axis=1, dtype=float)
        return mean, error * self.error_factor

    def _strays(self, unit: Array) -> Array:
        """Each member's departure from the mean, in units of sigma: (members, points, bins)."""
        mean, sigma = self.predict(unit)
        return np.array([(network.mean(unit) - mean) / sigma for network in self.networks])

    @cached_property
    def _probes(self) -> tuple[Array, Array]:
        """The validation points, and weights that favour the best fits. Format 1 stored none."""
        first = self.members[0]
        if "checked" not in first:
            parameters = len(first.get("offset", first["centre"]))
            return np.random.default_rng(0).random((PROBES, parameters)), np.full(
                PROBES, 1 / PROBES
            )
        distances = np.concatenate([_distances(member) for member in self.members])
        return np.vstack([member["checked"] for member in self.members]), nearness(distances)

    @cached_property
    def _own_share(self) -> Array:
        """Of each bin's variance. The smooth mean is taken to stray as one more member would, and
        what that leaves unexplained is noise. A lone network cannot tell, and owns it all."""
        members = len(self.networks)
        if members == 1:
            return np.ones(len(self.error_factor))
        unit, near = self._probes
        widths = np.array([width(strays, near) for strays in np.moveaxis(self._strays(unit), 2, 0)])
        return np.minimum(widths**2 * (members + 1) / (members - 1), 1)


def _distances(member: Mapping[str, Array]) -> Array:
    """Of each validation run from the observations. Format 1 stored none: all count alike."""
    return member.get("distances", np.zeros(len(member["residuals"])))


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
