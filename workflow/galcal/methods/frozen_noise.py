"""The noise that is frozen into a model's usual seed or subvolumes, which no emulator averages."""

from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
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


def measure_frozen_noise(runs: Runs, objective: Objective, emulator: Emulator) -> FrozenNoise:
    """An analysis of variance of the `repeat` runs and the usual runs at their points.

    What a seed does at all points alike is removed. The rest of what it does changes from point
    to point, but may change so slowly that the emulator takes it for physics: that stays as error.
    """
    (unit, table), size = _by_point_and_seed(runs), len(objective.observed)
    shift, covariance = np.zeros(size), np.zeros((size, size))
    if not table.size:
        return FrozenNoise(shift, covariance)
    points, seeds, _ = table.shape
    table = table - table.mean(axis=1, keepdims=True)
    of_seed = table.mean(axis=0)
    between = np.square(of_seed).sum(axis=0) / (seeds - 1)
    local = (table - of_seed).reshape(-1, size)
    of_run = np.square(local).sum(axis=0) / (seeds - 1) / max(1, points - 1)
    averaged = np.square(emulator.split(unit)[2]).mean(axis=0)
    for bins in objective.slices.values():
        share = max(0, 1 - DOUBT * _ratio(of_run[bins] / points, between[bins]))
        shift[bins] = -share * of_seed[0, bins]
        # The mean of a few seeds errs, and so does the part of the shift that was noise.
        left = share * (1 / seeds + (1 - share) * (1 - 1 / seeds))
        covariance[bins, bins] = left * _covariance(of_seed[:, bins], between[bins])
        slow = max(0, 1 - (DOUBT * _ratio(averaged[bins], of_run[bins])) ** 2)
        covariance[bins, bins] += slow * _covariance(local[:, bins], of_run[bins])
    return FrozenNoise(shift, covariance, seeds)


def _ratio(variances: Array, others: Array) -> float:
    """Over the bins where `others` is positive, each with the same say however noisy it is."""
    if not (varies := others > 0).any():
        return np.inf
    both = (variances + others)[varies]
    return float((variances[varies] / both).sum() / (others[varies] / both).sum())


def _by_point_and_seed(runs: Runs) -> tuple[Array, Array]:
    """The points that have most seeds, and log10 y (points, seeds, bins), the usual seed first."""
    usual = runs.take(runs.finished & runs.usual)
    repeats = runs.take(runs.finished & runs.has_role("repeat"))
    found = {}
    for row in np.flatnonzero(~is_new(usual.unit, repeats.unit)):
        again = repeats.take(~is_new(repeats.unit, usual.unit[[row]]))
        found[row] = {0: usual.log_y[row]} | dict(zip(again.replicate, again.log_y, strict=True))
    fullest = max(found.values(), key=len, default={})
    seeds = sorted(fullest)
    rows = [row for row, at in found.items() if at.keys() >= set(seeds)]
    return usual.unit[rows], np.array([[found[row][seed] for seed in seeds] for row in rows])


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
