"""Which points an optimiser may propose: new ones, at which the model is likely to run."""

import numpy as np
from scipy.spatial.distance import cdist

from galcal.arrays import Array
from galcal.methods.failures import Failures
from galcal.methods.novelty import SAME_POINT
from galcal.methods.runs import Evaluations
from galcal.problem.space import Space

LEAST_CHANCE = 0.5
"""Of the safest candidate's. The merit can be huge just where nothing ever runs, so it must not
outbid the chance."""
RANDOM_CANDIDATES = 200
"""The emptiest of so many lies in the emptiest half per cent of the prior."""


class Feasibility:
    def __init__(self, data: Evaluations, space: Space) -> None:
        self.space, self.tried = space, np.vstack([data.unit, data.failed])
        self.log_chance = Failures(data, space).log_chance

    def log_chance_and_gradient(self, unit: Array) -> tuple[Array, Array]:
        count, dimensions = unit.shape
        steps = SAME_POINT * np.eye(dimensions + 1, dimensions, k=-1)
        values = self.log_chance((unit[:, None] + steps).reshape(-1, dimensions)).reshape(count, -1)
        return values[:, 0], (values[:, 1:] - values[:, :1]) / SAME_POINT

    def choose(
        self, candidates: Array, log_merit: Array, pending: Array, rng: np.random.Generator
    ) -> Array:
        """The new candidate with the highest merit times chance of running."""
        candidates = self.space.snap(candidates)
        log_chance = self.log_chance(candidates)
        allowed = (self._clearance(candidates, pending) > SAME_POINT) & ~np.isnan(log_merit)
        if not allowed.any():
            return self.emptiest(pending, rng)
        allowed &= log_chance >= log_chance[allowed].max() + np.log(LEAST_CHANCE)
        return candidates[allowed][np.argmax((log_merit + log_chance)[allowed])]

    def emptiest(self, pending: Array, rng: np.random.Generator) -> Array:
        """A draw from the prior that is far from all other points."""
        candidates = self.space.from_quantiles(rng.random((RANDOM_CANDIDATES, len(self.space))))
        return candidates[np.argmax(self._clearance(candidates, pending))]

    def _clearance(self, candidates: Array, pending: Array) -> Array:
        others = np.vstack([self.tried, pending])
        return cdist(candidates, others, "chebyshev").min(axis=1, initial=1)
