"""Space-filling designs in the unit cube."""

import warnings

import numpy as np

from galcal.arrays import Array


def design_points(kind: str, dimensions: int, start: int, count: int, seed: int) -> Array:
    """`count` points after `start` earlier ones: more Sobol points, or a new hypercube."""
    if not count:
        return np.empty((0, dimensions))
    from scipy.stats import qmc

    if kind == "latin":
        rng = np.random.default_rng([seed, start])
        return np.asarray(qmc.LatinHypercube(dimensions, rng=rng).random(count))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The balance properties")
        return np.asarray(qmc.Sobol(dimensions, rng=seed).random(start + count)[start:])
