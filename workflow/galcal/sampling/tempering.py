"""Sequential Monte Carlo from the prior to the posterior.

Walkers live in probit space, where the uniform prior is a unit normal and there are no bounds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from galcal.arrays import Array
from galcal.sampling.likelihood import LogLike
from galcal.sampling.mixture import Mixture, fit_mixture

SURVIVAL = 0.5
"""The effective share of walkers that each rise in the likelihood's power leaves."""
MOVES = 5
FRESH_SHARE = 0.3
ACCEPTANCE = 0.35
MOST_STAGES = 200


@dataclass
class Walkers:
    """Points that sample prior x likelihood ** power."""

    log_like: LogLike
    probit: Array
    values: Array
    power: float = 0.0
    stride: float = 0.7

    @property
    def unit(self) -> Array:
        return ndtr(self.probit)

    def keep(self, rows: Array) -> None:
        self.probit, self.values = self.probit[rows], self.values[rows]

    def move(self, mixture: Mixture, rng: np.random.Generator, *, tune: bool) -> None:
        """One Metropolis-Hastings step each: a fresh draw from the mixture or a local move."""
        count = len(self.values)
        fresh = rng.random(count) < FRESH_SHARE
        stride = np.where(fresh, 1, np.minimum(self.stride * rng.uniform(0.5, 1.5, count), 0.99))
        proposed = mixture.propose(self.probit, stride, rng)
        values = self.log_like(ndtr(proposed))
        both = np.concatenate([proposed, self.probit])
        excess = -0.5 * (both**2).sum(axis=1) - mixture.locate(both)[0]
        log_ratio = self.power * (values - self.values) + excess[:count] - excess[count:]
        accepted = log_ratio > -rng.standard_exponential(count)
        self.probit = np.where(accepted[:, None], proposed, self.probit)
        self.values = np.where(accepted, values, self.values)
        if tune:
            self.stride = min(1.5, self.stride * np.exp(accepted[~fresh].mean() - ACCEPTANCE))


def temper(log_like: LogLike, dimensions: int, count: int, rng: np.random.Generator) -> Walkers:
    """`count` walkers that roughly follow the posterior, each mode with its weight."""
    probit = rng.standard_normal((count, dimensions))
    walkers = Walkers(log_like, probit, log_like(ndtr(probit)))
    components = int(np.clip(count // (12 * dimensions), 2, 8))
    for _ in range(MOST_STAGES):
        rise = _largest_rise(walkers.values, 1 - walkers.power)
        weights = np.exp(rise * (walkers.values - walkers.values.max()))
        marks = (rng.random() + np.arange(count)) / count * weights.sum()
        walkers.keep(np.searchsorted(weights.cumsum(), marks).clip(max=count - 1))
        last = rise == 1 - walkers.power
        walkers.power += rise
        mixture = fit_mixture(walkers.probit, components, rng)
        for _ in range(MOVES):
            walkers.move(mixture, rng, tune=True)
        if last:
            break
    walkers.power = 1.0
    return walkers


def _largest_rise(values: Array, most: float) -> float:
    rises = most * 0.85 ** np.arange(200)
    weights = np.exp(rises[:, None] * (values - values.max()))
    survival = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1) / len(values)
    return float(rises[np.argmax(survival >= SURVIVAL * survival[-1])])
