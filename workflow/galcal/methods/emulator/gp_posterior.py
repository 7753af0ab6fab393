"""One kernel conditioned on the points of the runs. It needs only NumPy."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import covariance, prior_variance, warp
from galcal.methods.emulator.residuals import to_correlation

BLOCK = 80
"""Columns in a block of the whitener: enough for fast products, few enough to skip its zeros."""
ROUNDING = 1e-9
"""Of the prior variance. A smaller posterior variance is lost in the subtraction that gives it."""


class Posterior:
    """Variances are in units of the kernel, and leave out the noise of a new run."""

    def __init__(self, runs: Array, bends: Array, matrix: Array, trend: float, noise: Array):
        self.bends, self.matrix, self.trend, self.noise = bends, matrix, trend, noise
        self.runs = self.features(runs)

    def features(self, unit: Array) -> Array:
        return warp(unit, self.bends) @ self.matrix

    def with_runs(self, z: Array) -> Array:
        """The prior covariance (points, runs)."""
        return covariance(z, self.runs, self.trend)[0]

    def variance(self, z: Array, with_runs: Array) -> Array:
        """(points, 1)."""
        explained = sum(np.vecdot(white, white) for white in self._whitened(with_runs))
        return np.abs(prior_variance(z, self.trend)[:, 0] - explained)[:, None]

    def covariance(self, unit: Array, others: Array) -> Array:
        left, right = self.features(unit), self.features(others)
        white, other = (np.hstack(self._whitened(self.with_runs(z))) for z in (left, right))
        return covariance(left, right, self.trend)[0] - white @ other.T

    def correlation(self, unit: Array) -> Array:
        rounding = ROUNDING * prior_variance(self.features(unit), self.trend)[:, 0]
        return to_correlation(self.covariance(unit, unit) + np.diag(rounding))

    def _whitened(self, with_runs: Array) -> list[Array]:
        return [with_runs[:, : len(block)] @ block for block in self._whitener]

    @cached_property
    def _whitener(self) -> list[Array]:
        """The inverse Cholesky factor, as blocks of columns without their zero rows."""
        factor = np.linalg.cholesky(self.with_runs(self.runs) + np.diag(self.noise))
        inverse = np.linalg.inv(factor).T
        ends = np.linspace(0, len(factor), 2 + len(factor) // BLOCK).astype(int)
        return [inverse[:b, a:b].copy() for a, b in pairwise(ends)]
