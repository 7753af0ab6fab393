"""Points that move together by proposals from a fitted mixture.

They live in probit space, where the uniform prior is a unit normal and there are no bounds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from galcal.arrays import Array
from galcal.methods.sampling.chains import LogLike
from galcal.methods.sampling.mixture import Mixture

ACCEPTANCE = 0.35
"""Of local moves, to which their stride is tuned."""


def log_prior(probit: Array) -> Array:
    return -0.5 * np.vecdot(probit, probit)


@dataclass
class Walkers:
    """They sample prior x likelihood ** power; `values` are their log-likelihoods."""

    log_like: LogLike
    probit: Array
    values: Array
    mixture: Mixture
    power: float = 1.0
    stride: float = 0.5

    @property
    def unit(self) -> Array:
        return ndtr(self.probit)

    def keep(self, rows: Array) -> None:
        self.probit, self.values = self.probit[rows], self.values[rows]

    def excess(self, probit: Array, values: Array) -> Array:
        """log(target / mixture), which is high where the mixture proposes too seldom."""
        return self.power * values + log_prior(probit) - self.mixture.locate(probit)[0]

    def refit(self, probit: Array, values: Array, components: int) -> None:
        """Fit the mixture to these draws, leaning towards those that it covers worst."""
        excess = self.excess(probit, values)
        weights = np.exp(0.5 * np.minimum(excess - np.median(excess), 4))
        worst = np.argsort(excess)[-200:]
        while len(self.mixture.weights) < components:
            centre = probit[worst][self.excess(probit[worst], values[worst]).argmax()]
            self.mixture = self.mixture.with_component(centre)
        shares = self.mixture.locate(probit)[1] * (weights / weights.mean())[:, None]
        self.mixture = Mixture.fit(probit, shares, 4)

    def move(self, local: int, fresh: int, rng: np.random.Generator, *, tune: bool) -> None:
        """Metropolis-Hastings moves for each walker, all in one call of the likelihood.

        The `local` offers are drawn about one random centre near the walker, which makes them
        exchangeable with it. The `fresh` ones come from the whole mixture.
        """
        count = len(self.values)
        stride = np.minimum(self.stride * rng.uniform(0.3, 1.5, count), 1)
        centre = self.mixture.nudge(self.probit, stride, rng)
        near = self.mixture.nudge(np.tile(centre, (local, 1)), np.tile(stride, local), rng)
        probit = np.vstack([self.probit, near, self.mixture.draw(fresh * count, rng)])
        values = np.append(self.values, self.log_like(ndtr(probit[count:])))
        excess = self.excess(probit, values)
        luck = excess + rng.standard_exponential(len(excess))
        at, *offers = np.arange(len(excess)).reshape(-1, count)
        if tune:
            accepted = np.mean(luck[offers[0]] > excess[at])
            self.stride = min(1.0, self.stride * np.exp(accepted - ACCEPTANCE))
        for offer in offers:
            at = np.where(luck[offer] > excess[at], offer, at)
        self.probit, self.values = probit[at], values[at]
