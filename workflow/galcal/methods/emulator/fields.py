"""Random errors that are correlated between points and between bins."""

import numpy as np

from galcal.arrays import Array

JITTER = 1e-6
"""Added to a correlation matrix, which is singular if two points coincide."""


def root(correlation: Array) -> Array:
    """L, such that L @ L.T is the correlation."""
    return np.linalg.cholesky(correlation + JITTER * np.eye(len(correlation)))


def draw_fields(points: Array, bins: Array, count: int, rng: np.random.Generator) -> Array:
    """Standard normal draws (count, n, bins) with these correlations between points and bins."""
    return root(points) @ rng.normal(size=(count, len(points), len(bins))) @ root(bins).T
