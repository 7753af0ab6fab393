"""Points that move together by proposals from a fitted mixture.

They live in coordinates with no bounds, where their prior is a unit normal.
"""

from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array
from galcal.methods.sampling.chains import LogLike
from galcal.methods.sampling.mixture import Mixture

STRIDES = (0.1, 2.0)
"""Each move's stride is the tuned one times a factor in this range; short ones leave thin tails."""
ACCEPTANCE = 0.35
"""Of local moves, to which their stride is tuned."""


def log_prior(points: Array) -> Array:
    return -0.5 * np.vecdot(points, points)


@dataclass
class Walkers:
    """They sample prior x likelihood ** power; `values` are their log-likelihoods."""

    log_like: LogLike
    points: Array
    values: Array
    mixture: Mixture
    power: float = 1.0
    stride: float = 0.5

    def keep(self, rows: Array) -> None:
        self.points, self.values = self.points[rows], self.values[rows]

    def excess(self, points: Array, values: Array) -> Array:
        """log(target / mixture), which is high where the mixture proposes too seldom."""
        return self.power * values + log_prior(points) - self.mixture.locate(points)[0]

    def refit(self, points: Array, values: Array, components: int) -> None:
        """Fit the mixture to these draws, leaning towards those that it covers worst."""
        excess = self.excess(points, values)
        weights = np.exp(0.5 * np.minimum(excess - np.median(excess), 4))
        worst = np.argsort(excess)[-200:]
        while len(self.mixture.weights) < components:
            centre = points[worst][self.excess(points[worst], values[worst]).argmax()]
            self.mixture = self.mixture.with_component(centre)
        shares = self.mixture.locate(points)[1] * (weights / weights.mean())[:, None]
        self.mixture = Mixture.fit(points, shares, 4)

    def move(self, local: int, fresh: int, rng: np.random.Generator, *, tune: bool) -> None:
        """Metropolis-Hastings moves for each walker, all in one call of the likelihood.

        The `local` offers are drawn about one random centre near the walker, which makes them
        exchangeable with it. The `fresh` ones come from the whole mixture.
        """
        count = len(self.values)
        low, high = np.log(STRIDES)
        stride = np.minimum(self.stride * np.exp(rng.uniform(low, high, count)), 1)
        centre = self.mixture.nudge(self.points, stride, rng)
        near = self.mixture.nudge(np.tile(centre, (local, 1)), np.tile(stride, local), rng)
        points = np.vstack([self.points, near, self.mixture.draw(fresh * count, rng)])
        values = np.append(self.values, self.log_like(points[count:]))
        excess = self.excess(points, values)
        luck = excess + rng.standard_exponential(len(excess))
        at, *offers = np.arange(len(excess)).reshape(-1, count)
        if tune:
            accepted = np.mean(luck[offers[0]] > excess[at])
            self.stride = min(1.0, self.stride * np.exp(accepted - ACCEPTANCE))
        for offer in offers:
            at = np.where(luck[offer] > excess[at], offer, at)
        self.points, self.values = points[at], values[at]
