"""What an emulator's misses of runs that it had not seen say about its errors."""

import numpy as np

from galcal.arrays import Array
from galcal.problem.objective import Objective

SMALLEST_WIDTH = 1e-6
"""Keeps the logarithm of a perfect emulator's error finite."""
NEAR_RUNS, NEAR_SHARE = 5, 0.3
"""A run's say falls by e for every NEAR_RUNS + NEAR_SHARE x runs that fit better."""
LARGEST_SCORE = 4.0
"""A run that misses by more, in the root mean square over bins, is scaled down to it."""
SHRINKAGES = np.geomspace(1e-3, 1, 16)
"""Tried on a correlation matrix. The least bounds its smallest eigenvalue."""
FOLDS = 5
FEWEST_RUNS_FOR_NOISE = 20
"""With fewer, an emulator cannot tell noise from its own misfit."""


def width(scores: Array, weights: Array | float = 1) -> float:
    """The standard deviation whose 68% and 95% intervals best hold heavy-tailed `scores`."""
    weights = np.isfinite(scores) * weights
    if not weights.any():
        return 1.0
    sizes, weights = np.abs(scores[weights > 0]), weights[weights > 0]
    order = np.argsort(sizes)
    below = np.cumsum(weights[order]) - weights[order]
    inner, outer = np.interp(np.array([0.6827, 0.95]) * below[-1], below, sizes[order])
    return max(float(np.sqrt(inner * outer / 1.96)), SMALLEST_WIDTH)


def nearness(distances: Array) -> Array:
    """A weight for each run that favours those nearest the observations. They sum to one."""
    better = np.searchsorted(np.sort(distances), distances)
    shares = np.exp(-better / (NEAR_RUNS + NEAR_SHARE * len(distances)))
    return shares / shares.sum()


def distance_from_data(log_y: Array, objective: Objective) -> Array:
    """Of each run. Unlike the objective, it ignores the data sets' weights and tames wild bins."""
    misses = log_y - objective.observed
    return np.abs(np.arcsinh(np.where(misses * objective.limit < 0, 0, misses))).mean(axis=1)


def to_correlation(covariance: Array) -> Array:
    spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    correlation = covariance / spread / spread[:, None]
    np.fill_diagonal(correlation, 1)
    return correlation


def bin_correlation(scores: Array, weights: Array) -> Array:
    """The correlation of standardised misses (runs, bins), NaN where unknown.

    It is shrunk towards independence by as much as best predicts runs that were left out.
    """
    scores, weights = np.nan_to_num(scores), weights / (weights.sum() + 1e-300)
    size = np.sqrt(np.square(scores).mean(axis=1, keepdims=True))
    rows = scores / np.maximum(1, size / LARGEST_SCORE) * np.sqrt(weights)[:, None]
    rows /= np.sqrt(np.square(rows).sum(axis=0)) + 1e-300
    loss = np.zeros(len(SHRINKAGES))
    for fold in range(FOLDS):
        out = np.arange(len(rows)) % FOLDS == fold
        values, vectors = np.linalg.eigh(to_correlation(rows[~out].T @ rows[~out]))
        shrunk = values + SHRINKAGES[:, None] * (1 - values)
        power = np.square(rows[out] @ vectors).sum(axis=0)
        loss += (power / shrunk + weights[out].sum() * np.log(shrunk)).sum(axis=1)
    return _shrunk(rows.T @ rows, SHRINKAGES[loss.argmin()])


def joint_correlation(correlation: Array, variances: Array, modes: Array, powers: Array) -> Array:
    """The mean over points of the correlation of a sum of errors.

    One has this `correlation` and `variances` (points, bins). The others are the `modes`
    (modes, bins), each times a random number of variance `powers` (points, modes).
    """
    scale = 1 / np.sqrt(variances + powers @ modes**2 + 1e-300)
    apart = np.sqrt(variances) * scale
    shared = (np.sqrt(powers)[..., None] * modes * scale[:, None]).reshape(-1, len(correlation))
    return _shrunk(correlation * (apart.T @ apart) + shared.T @ shared, SHRINKAGES[0])


def _shrunk(covariance: Array, shrinkage: float) -> Array:
    return (1 - shrinkage) * to_correlation(covariance) + shrinkage * np.eye(len(covariance))
