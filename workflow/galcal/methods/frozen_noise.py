"""The noise that is frozen into a model's usual seed or subvolumes, which no emulator averages."""

from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array
from galcal.methods.novelty import is_new
from galcal.methods.runs import Runs
from galcal.problem.objective import Objective

DOUBT = 1.5
"""Seeds must differ by this many times what run-to-run noise alone gives before any of it counts
as frozen. Above one, since a correction made of noise is worse than none."""
SAMPLE_SHARE = 0.5
"""Of the correlation between bins, what is taken from the few seeds themselves. The rest falls
off along the curve as it does between neighbours."""


@dataclass(frozen=True)
class FrozenNoise:
    shift: Array
    """Carries the usual runs to the mean over seeds, in dex: (bins,)."""
    covariance: Array
    """Of the error that is left after the shift: (bins, bins)."""
    seeds: int = 1
    """How many were compared, the usual one included."""

    def remove(self, log_y: Array, objective: Objective) -> Array:
        """Empty bins stay empty."""
        return log_y if self.seeds == 1 else log_y + self.shift * (log_y > objective.floor)

    def size(self, bins: slice) -> float | None:
        """About how far one seed lies from the mean over seeds, in dex, if that was measured."""
        variance = self.seeds * np.diag(self.covariance)[bins].mean()
        return None if self.seeds == 1 else float(np.sqrt(variance))


def measure_frozen_noise(runs: Runs, objective: Objective) -> FrozenNoise:
    """An analysis of variance of the `repeat` runs and the usual runs at their points."""
    table, size = _by_point_and_seed(runs), len(objective.observed)
    shift, covariance = np.zeros(size), np.zeros((size, size))
    if not table.size:
        return FrozenNoise(shift, covariance)
    points, seeds, _ = table.shape
    table = table - table.mean(axis=1, keepdims=True)
    of_seed = table.mean(axis=0)
    between = np.square(of_seed).sum(axis=0) / (seeds - 1)
    by_chance = np.square(table - of_seed).sum(axis=(0, 1)) / (seeds - 1) / points
    by_chance /= max(1, points - 1)
    for bins in objective.slices.values():
        varies = between[bins] > 0
        if not varies.any():
            continue
        typical = between[bins][varies] + by_chance[bins][varies]
        ratio = (by_chance[bins][varies] / typical).sum() / (between[bins][varies] / typical).sum()
        share = max(0, 1 - DOUBT * ratio)
        shift[bins] = -share * of_seed[0, bins]
        # The mean of a few seeds errs, and so does the part of the shift that was noise.
        left = share * (1 / seeds + (1 - share) * (1 - 1 / seeds))
        covariance[bins, bins] = left * _covariance(of_seed[:, bins], between[bins])
    return FrozenNoise(shift, covariance, seeds)


def _by_point_and_seed(runs: Runs) -> Array:
    """log10 y (points, seeds, bins), the usual seed first, at the points that have most seeds."""
    usual = runs.take(runs.finished & runs.usual)
    repeats = runs.take(runs.finished & runs.has_role("repeat"))
    found = []
    for row in np.flatnonzero(~is_new(usual.unit, repeats.unit)):
        again = repeats.take(~is_new(repeats.unit, usual.unit[[row]]))
        found.append({0: usual.log_y[row]} | dict(zip(again.replicate, again.log_y, strict=True)))
    fullest = max(found, key=len, default={})
    seeds = sorted(fullest)
    return np.array([[at[seed] for seed in seeds] for at in found if at.keys() >= set(seeds)])


def _covariance(deviations: Array, variance: Array) -> Array:
    """A steadier covariance than the sample's, from `deviations` (seeds, bins) of few seeds."""
    scores = deviations / (np.linalg.norm(deviations, axis=0) + 1e-300)
    sample = scores.T @ scores
    neighbours = np.clip(np.diagonal(sample, 1).sum() / max(1, len(sample) - 1), 0, 1)
    index = np.arange(len(sample))
    correlation = SAMPLE_SHARE * sample
    correlation += (1 - SAMPLE_SHARE) * neighbours ** np.abs(index - index[:, None])
    spread = np.convolve(np.pad(np.sqrt(variance), 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
    return correlation * spread * spread[:, None]
