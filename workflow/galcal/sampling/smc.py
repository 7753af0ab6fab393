"""The default sampler: tempering finds the modes, then Markov chains run until they agree."""

import numpy as np
from scipy.special import ndtr

from galcal.arrays import Array
from galcal.sampling.chains import FEWEST_EFFECTIVE, Chains, diagnostics
from galcal.sampling.likelihood import LogLike
from galcal.sampling.mixture import Mixture, fit_mixture
from galcal.sampling.tempering import Walkers, temper

WALKERS, CHAINS, DRAWS = 1000, 32, 500
JOB_R_HAT = 1.008
"""Stricter than the joined jobs must reach, since each job decides alone."""


def smc(log_like: LogLike, dimensions: int, steps: int, rng: np.random.Generator) -> Chains:
    """Every job returns the same number of draws, however many steps it needed."""
    walkers = temper(log_like, dimensions, WALKERS, rng)
    mixture = _learn_proposal(walkers, rng)
    walkers.keep(rng.choice(WALKERS, CHAINS, replace=False))
    draws = min(DRAWS, steps)
    probit: list[Array] = []
    values: list[Array] = []
    length = draws
    while True:
        while len(values) < length:
            walkers.move(mixture, rng, tune=False)
            probit.append(walkers.probit)
            values.append(walkers.values)
        chains = _thinned(np.stack(probit, axis=1), np.stack(values, axis=1), draws)
        if length == steps:
            return chains
        found = diagnostics(chains)
        if found.r_hat.max() < JOB_R_HAT and found.ess.min() > FEWEST_EFFECTIVE:
            return chains
        # R-hat - 1 falls as one over the length.
        growth = np.clip(1.2 * (found.r_hat.max() - 1) / (JOB_R_HAT - 1), 1.3, 4)
        length = min(steps, int(growth * length))


def _learn_proposal(walkers: Walkers, rng: np.random.Generator) -> Mixture:
    """Burn in, fitting ever finer mixtures to the walkers' recent positions."""
    seen = [walkers.probit]
    for components in (4, 8, 12):
        mixture = fit_mixture(np.concatenate(seen), components, rng)
        for step in range(12):
            walkers.move(mixture, rng, tune=True)
            if step % 3 == 2:
                seen = [*seen[-7:], walkers.probit]
    return fit_mixture(np.concatenate(seen), 12, rng)


def _thinned(probit: Array, values: Array, draws: int) -> Chains:
    kept = np.linspace(0, values.shape[1] - 1, draws).round().astype(int)
    best = np.arange(len(values)), values.argmax(axis=1)
    return Chains(ndtr(probit[:, kept]), values[:, kept], ndtr(probit[best]), values[best])
