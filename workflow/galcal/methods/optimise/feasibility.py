"""Which points may be proposed: new ones, at which the model is likely to run."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import log_ndtr

from galcal.arrays import Array
from galcal.methods.emulator.gaussian_process import fit_gaussian_process
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space

SAME_POINT = 1e-5
"""Points this close along every side of the unit cube count as one."""
MOST_LABELS = 200
"""The chance of running is learned from this many of the latest successes, and of failures."""


class Feasibility:
    """Failures are labels for a model of their own, so they never distort the objective's."""

    def __init__(self, data: Evaluations, space: Space) -> None:
        self.tried = np.vstack([data.unit, data.failed])
        self.classifier = None
        if len(data.failed) and len(data.unit):
            ran, failed = data.unit[-MOST_LABELS:], data.failed[-MOST_LABELS:]
            labels = np.repeat([0.1, -0.1], [len(ran), len(failed)])[:, None]
            runs = Evaluations(np.vstack([ran, failed]), labels, 0 * labels, failed[:0])
            target = Target("ran", np.zeros(1), observed=np.zeros(1), floor=np.full(1, -np.inf))
            self.classifier = fit_gaussian_process(runs, space, Objective((target,), 1), seed=0)

    def log_chance(self, unit: Array) -> Array:
        """The log probability that the model runs at each point."""
        if self.classifier is None:
            return np.zeros(len(unit))
        mean, sigma = self.classifier.predict(unit)
        return log_ndtr(mean[:, 0] / sigma[:, 0])

    def log_chance_and_gradient(self, unit: Array) -> tuple[Array, Array]:
        count, dimensions = unit.shape
        steps = SAME_POINT * np.eye(dimensions + 1, dimensions, k=-1)
        values = self.log_chance((unit[:, None] + steps).reshape(-1, dimensions)).reshape(count, -1)
        return values[:, 0], (values[:, 1:] - values[:, :1]) / SAME_POINT

    def choose(
        self, candidates: Array, log_merit: Array, pending: Array, rng: np.random.Generator
    ) -> Array:
        """The new candidate with the highest merit times chance of running."""
        log_chance = self.log_chance(candidates)
        allowed = (self._clearance(candidates, pending) > SAME_POINT) & ~np.isnan(log_merit)
        if not allowed.any():
            return self.emptiest(pending, rng)
        # The merit can be huge just where nothing ever runs, so it must not outbid the chance.
        allowed &= log_chance >= log_chance[allowed].max() + np.log(0.5)
        return candidates[allowed][np.argmax((log_merit + log_chance)[allowed])]

    def emptiest(self, pending: Array, rng: np.random.Generator) -> Array:
        """A random point far from all others."""
        candidates = rng.random((200, self.tried.shape[1]))
        return candidates[np.argmax(self._clearance(candidates, pending))]

    def _clearance(self, candidates: Array, pending: Array) -> Array:
        others = np.vstack([self.tried, pending])
        return cdist(candidates, others, "chebyshev").min(axis=1, initial=1)
