"""Random errors that are correlated between points and between bins."""

import numpy as np

from galcal.arrays import Array


def root(correlation: Array) -> Array:
    """L, such that L @ L.T is the correlation, which rounding can leave short of positive."""
    values, vectors = np.linalg.eigh(correlation)
    return vectors * np.sqrt(np.maximum(values, 0))


def draw_fields(points: Array, bins: Array, count: int, rng: np.random.Generator) -> Array:
    """Standard normal draws (count, n, bins) with these correlations between points and bins."""
    return root(points) @ rng.normal(size=(count, len(points), len(bins))) @ root(bins).T
