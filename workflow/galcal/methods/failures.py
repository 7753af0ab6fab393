"""Where the model fails. Waves, optimisers and the posterior all keep out by this one rule."""

import numpy as np

from galcal.arrays import Array
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space

MOST_LABELS = 200
"""The chance of running is learned from this many of the latest successes, and of failures."""
LABEL = 0.1
"""Successes and failures are emulated as + and - this many dex, where the emulator is linear."""
SAFE_SHARE = 0.8
"""A point is safe if it has this share of a usual finished run's chance. A half would leave a
posterior that presses against a failing region half inside it."""
WALL = 1000.0
"""The log-density that is lost for each standard deviation past the safe edge, squared: more
than any better fit gains there, yet a slope that leads samplers out."""


class Failures:
    """Failures are labels for a model of their own, so they never distort the emulator.

    Those that strike at random, such as time-outs, lower the chance evenly and bar no region.
    """

    def __init__(self, data: Evaluations, space: Space) -> None:
        self._classifier = None
        if len(data.failed) and len(data.unit):
            from scipy.special import ndtr, ndtri

            from galcal.methods.emulator.gaussian_process import fit_gaussian_process

            ran, failed = data.unit[-MOST_LABELS:], data.failed[-MOST_LABELS:]
            labels = np.repeat([LABEL, -LABEL], [len(ran), len(failed)])[:, None]
            runs = Evaluations(np.vstack([ran, failed]), labels, 0 * labels, failed[:0])
            target = Target("ran", np.zeros(1), observed=np.zeros(1), floor=np.full(1, -np.inf))
            self._classifier = fit_gaussian_process(runs, space, Objective((target,), 1), seed=0)
            self._edge = ndtri(SAFE_SHARE * ndtr(np.median(self._score(ran))))

    def log_chance(self, unit: Array) -> Array:
        """The log probability that the model runs at each point."""
        from scipy.special import log_ndtr

        return np.zeros(len(unit)) if self._classifier is None else log_ndtr(self._score(unit))

    def barrier(self, unit: Array) -> Array:
        """What is added to a log-density: zero at safe points, and steeply negative beyond."""
        if self._classifier is None:
            return np.zeros(len(unit))
        return -WALL * np.maximum(self._edge - self._score(unit), 0) ** 2

    def safe(self, unit: Array) -> Array:
        """Those of the points that lose under one unit of log-density."""
        return unit[self.barrier(unit) > -1]

    def _score(self, unit: Array) -> Array:
        assert self._classifier is not None
        mean, sigma = self._classifier.predict(unit)
        return mean[:, 0] / sigma[:, 0]
