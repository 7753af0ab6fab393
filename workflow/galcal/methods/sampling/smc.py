"""The default sampler: tempering finds the modes, then Markov chains run until they agree."""

import numpy as np
from scipy.special import ndtr, ndtri

from galcal.arrays import Array
from galcal.methods.sampling.chains import FEWEST_EFFECTIVE, Chains, diagnostics
from galcal.methods.sampling.chains import LogLike
from galcal.methods.sampling.marginals import Marginals
from galcal.methods.sampling.mixture import Mixture
from galcal.methods.sampling.tempering import temper
from galcal.methods.sampling.walkers import Walkers

WALKERS, CHAINS, DRAWS = 800, 4, 1000
BURN_IN_COMPONENTS, BURN_IN_MOVES, MOST_COMPONENTS = (10, 14, 18), 5, 48
LOCAL, FRESH = 7, 6
"""Offers in each step of a chain."""
JOB_R_HAT = 1.009
"""Stricter than the joined jobs must reach, since each job decides alone."""


def smc(log_like: LogLike, dimensions: int, steps: int, rng: np.random.Generator) -> Chains:
    """Every job returns the same number of draws, however many steps it needed."""
    tempered = temper(log_like, dimensions, WALKERS, rng)
    marginals = Marginals(tempered.unit)
    walkers = _on_ranks(tempered, marginals)
    probit, values = _burn_in(walkers, rng)
    walkers.keep(rng.choice(WALKERS, CHAINS, replace=False))
    draws = min(DRAWS, steps)
    path = np.empty((CHAINS, 0, dimensions + 1))
    length = draws
    while True:
        stretch = np.empty((CHAINS, length - path.shape[1], dimensions + 1))
        for step in range(stretch.shape[1]):
            walkers.move(LOCAL, FRESH, rng, tune=False)
            stretch[:, step, :-1], stretch[:, step, -1] = walkers.probit, walkers.values
        path = np.concatenate([path, stretch], axis=1)
        chains = _thinned(path[:, -max(draws, 3 * length // 4) :], draws, marginals)
        if length == steps or _long_enough(chains):
            return chains
        # Learn from where the chains lingered. This happens ever more rarely, so they converge.
        visited = rng.permutation(path.reshape(-1, dimensions + 1))[: len(values)]
        components = min(MOST_COMPONENTS, len(walkers.mixture.weights) + 4)
        walkers.refit(
            np.vstack([probit, visited[:, :-1]]), np.append(values, visited[:, -1]), components
        )
        length = min(steps, 3 * length // 2)


def _on_ranks(walkers: Walkers, marginals: Marginals) -> Walkers:
    """The same walkers and posterior, in the variables of `marginals`."""

    def log_like(ranks: Array) -> Array:
        unit = marginals.from_ranks(ranks)
        return walkers.log_like(unit) - marginals.log_density(unit)

    probit = ndtri(marginals.to_ranks(walkers.unit))
    values = walkers.values - marginals.log_density(walkers.unit)
    mixture = Mixture.fit(probit, walkers.mixture.locate(walkers.probit)[1], 2)
    return Walkers(log_like, probit, values, mixture, stride=walkers.stride)


def _burn_in(walkers: Walkers, rng: np.random.Generator) -> tuple[Array, Array]:
    """Fit ever finer mixtures. Returns the last points fitted and their log-likelihoods."""
    seen = []
    for components in BURN_IN_COMPONENTS:
        for _ in range(BURN_IN_MOVES):
            walkers.move(1, 1, rng, tune=True)
            seen.append((walkers.probit, walkers.values))
        probit, values = map(np.concatenate, zip(*seen[-2 * BURN_IN_MOVES :], strict=True))
        walkers.refit(probit, values, components)
    return probit, values


def _thinned(path: Array, draws: int, marginals: Marginals) -> Chains:
    unit = marginals.from_ranks(ndtr(path[..., :-1]))
    values = path[..., -1] + marginals.log_density(unit)
    kept = np.linspace(0, values.shape[1] - 1, draws).round().astype(int)
    best = np.arange(len(values)), values.argmax(axis=1)
    return Chains(unit[:, kept], values[:, kept], unit[best], values[best])


def _long_enough(chains: Chains) -> bool:
    found = diagnostics(chains)
    return bool(found.r_hat.max() < JOB_R_HAT and found.ess.min() > FEWEST_EFFECTIVE)
