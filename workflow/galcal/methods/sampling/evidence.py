"""The evidence, by bridge sampling (Meng & Wong 1996) between the draws and a mixture."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

from galcal.arrays import Array
from galcal.methods.sampling.chains import Chains, LogLike
from galcal.methods.sampling.marginals import Marginals
from galcal.methods.sampling.mixture import Mixture
from galcal.methods.sampling.walkers import log_prior

COMPONENTS, ITERATIONS = 4, 8
"""The bridge needs only some overlap, so a rough mixture does."""
FEWEST_DRAWS = 10
"""In each half of a chain. Fewer give no estimate."""


def log_evidence(log_like: LogLike, chains: Chains, rng: np.random.Generator) -> Array:
    """One estimate from each chain: the mixture is fitted to first halves, and tested on second."""
    count, length, dimensions = chains.unit.shape
    half = length // 2
    if not count or half < FEWEST_DRAWS:
        return np.full(count, np.nan)
    first = chains.unit[:, :half].reshape(-1, dimensions)
    marginals = Marginals(first)
    probit = ndtri(marginals.to_ranks(first))
    centres = probit[rng.choice(len(probit), COMPONENTS, replace=False)]
    nearest = np.square(probit[:, None] - centres).sum(axis=-1).argmin(axis=1)
    mixture = Mixture.fit(probit, np.eye(COMPONENTS)[nearest], ITERATIONS)

    def log_ratio(unit: Array, values: Array) -> Array:
        probit = ndtri(marginals.to_ranks(unit))
        jacobian = marginals.log_density(unit) - log_prior(probit)
        proposal = mixture.log_density(probit) + jacobian + dimensions / 2 * np.log(2 * np.pi)
        return (values - proposal).reshape(count, half)

    fresh = marginals.from_ranks(ndtr(mixture.draw(count * half, rng)))
    second = chains.unit[:, -half:].reshape(-1, dimensions), chains.log_like[:, -half:].ravel()
    return np.array(list(map(_bridge, log_ratio(*second), log_ratio(fresh, log_like(fresh)))))


def _bridge(of_draws: Array, of_fresh: Array) -> float:
    def balance(log_z: float) -> float:
        return float(expit(log_z - of_draws).sum() - expit(of_fresh - log_z).sum())

    both = np.append(of_draws, of_fresh)
    return float(brentq(balance, both.min() - 1, both.max() + 1))
