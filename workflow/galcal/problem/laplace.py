"""The papers' likelihood of one data set: exp(-objective / b) is a Laplace density in each bin."""

import numpy as np

from galcal.arrays import Array
from galcal.problem.objective import Objective, Target


class LaplaceTerm:
    """`rate` is each bin's weight in the objective over b. Errors add to the density's variance."""

    def __init__(self, target: Target, rate: Array, frozen_variance: Array) -> None:
        self._alone, self._rate, self._frozen = Objective((target,), 1), rate, frozen_variance
        self._measured = self._alone.limit == 0
        heights = rate * self._alone.slopes(target.observed) / 2
        self._log_height = np.log(heights)[self._measured].sum()

    def __call__(self, log_y: Array, error: Array | None) -> Array:
        distance = np.abs(self._alone.residuals(log_y))
        if error is None and not self._frozen.any():
            return self._log_height - distance @ self._rate
        added = self._frozen + (0 if error is None else error**2)
        widening = np.sqrt(1 + 0.5 * added * (self._rate * self._alone.slopes(log_y)) ** 2)
        spread = np.log(widening) @ self._measured
        return self._log_height - (distance / widening) @ self._rate - spread

    def tolerance(self, log_y: Array) -> Array:
        """The covariance of the residuals that it allows curves like these."""
        curve = np.median(log_y, axis=0)
        variance = 2 / (self._rate * self._alone.slopes(curve)) ** 2
        return np.diag(variance + self._frozen + self._alone.targets[0].slack(curve) ** 2)
