"""What an emulator's misses of runs that it had not seen say about its errors."""

import numpy as np

from galcal.arrays import Array

SMALLEST_WIDTH = 1e-6
"""Keeps the logarithm of a perfect emulator's error finite."""
NEAR_RUNS, NEAR_SHARE = 5, 0.3
"""A run's say falls by e for every NEAR_RUNS + NEAR_SHARE x runs that fit better."""
LARGEST_SCORE = 4.0
"""A run that misses by more, in the root mean square over bins, is scaled down to it."""
SHRINKAGES = np.geomspace(1e-3, 1, 16)
"""Tried on a correlation matrix. The least bounds its smallest eigenvalue."""
FOLDS = 5


def width(scores: Array) -> float:
    """The standard deviation whose 68% and 95% intervals best hold heavy-tailed `scores`."""
    sizes = np.abs(scores[np.isfinite(scores)])
    if not sizes.size:
        return 1.0
    inner, outer = np.quantile(sizes, [0.6827, 0.95])
    return max(float(np.sqrt(inner * outer / 1.96)), SMALLEST_WIDTH)


def nearness(distances: Array) -> Array:
    """A weight for each run that favours those nearest the observations. They sum to one."""
    shares = np.exp(-np.argsort(np.argsort(distances)) / (NEAR_RUNS + NEAR_SHARE * len(distances)))
    return shares / shares.sum()


def to_correlation(covariance: Array) -> Array:
    spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    correlation = covariance / spread / spread[:, None]
    np.fill_diagonal(correlation, 1)
    return correlation


def bin_correlation(scores: Array, weights: Array) -> Array:
    """The correlation of standardised misses (runs, bins), NaN where unknown.

    It is shrunk towards independence by as much as best predicts runs that were left out.
    """
    scores = np.nan_to_num(scores)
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
    shrinkage = SHRINKAGES[loss.argmin()]
    return (1 - shrinkage) * to_correlation(rows.T @ rows) + shrinkage * np.eye(rows.shape[1])
