"""A change of variables that makes each parameter's posterior roughly uniform.

It straightens curved degeneracies and tames skewed tails, so that a small mixture fits.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from galcal.arrays import Array

CELLS = 1024
BANDWIDTH = 0.3
"""In standard deviations: wide enough to leave the shape of each of several modes alone."""
UNIFORM_SHARE = 0.01
"""Of each histogram, spread over the whole side so that no region is out of reach."""
EDGE = 1e-12
"""Ranks keep this far from 0 and 1, where probits are infinite."""


class Marginals:
    """Smoothed histograms of `draws` (n, d). A point's ranks are their cumulative sums there."""

    def __init__(self, draws: Array) -> None:
        counts = np.array(
            [
                gaussian_filter1d(
                    np.histogram(column, CELLS, (0, 1))[0] / len(column),
                    max(1, BANDWIDTH * CELLS * column.std()),
                )
                for column in draws.T
            ]
        )
        masses = ((1 - UNIFORM_SHARE) * counts + UNIFORM_SHARE / CELLS).ravel()
        # The parameters lie end to end, so that one interpolation serves them all.
        self._offsets = np.arange(draws.shape[1])
        self._ranks = np.append(0, masses.cumsum())
        self._edges = np.arange(len(self._ranks)) / CELLS
        self._log_density = np.log(masses * CELLS)

    def to_ranks(self, unit: Array) -> Array:
        ranks = np.interp(unit + self._offsets, self._edges, self._ranks) - self._offsets
        return ranks.clip(EDGE, 1 - EDGE)

    def from_ranks(self, ranks: Array) -> Array:
        unit = np.interp(ranks + self._offsets, self._ranks, self._edges) - self._offsets
        return unit.clip(0, 1)

    def log_density(self, unit: Array) -> Array:
        """The log Jacobian of `to_ranks`."""
        cells = np.minimum((unit * CELLS).astype(int), CELLS - 1) + CELLS * self._offsets
        return self._log_density[cells].sum(axis=-1)
