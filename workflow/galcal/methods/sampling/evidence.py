"""The evidence, by bridge sampling (Meng & Wong 1996) between the draws and a mixture."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from galcal.arrays import Array
from galcal.methods.sampling.chains import Chains, LogLike
from galcal.methods.sampling.chart import Chart
from galcal.methods.sampling.mixture import Mixture

COMPONENTS, ITERATIONS = 4, 8
"""The bridge needs only some overlap, so a rough mixture does."""


def log_evidence(log_like: LogLike, chains: Chains, rng: np.random.Generator) -> Array:
    """One estimate from each chain: the mixture is fitted to first halves, and tested on second."""
    count, length, dimensions = chains.unit.shape
    half = length // 2
    if not count or chains.rough:
        return np.full(count, np.nan)
    first = chains.unit[:, :half].reshape(-1, dimensions)
    chart = Chart(first)
    points = chart.from_unit(first)[0]
    centres = points[rng.choice(len(points), COMPONENTS, replace=False)]
    nearest = np.square(points[:, None] - centres).sum(axis=-1).argmin(axis=1)
    mixture = Mixture.fit(points, np.eye(COMPONENTS)[nearest], ITERATIONS)

    points, stretch = chart.from_unit(chains.unit[:, -half:].reshape(-1, dimensions))
    of_draws = chains.log_like[:, -half:].ravel() + stretch - mixture.log_density(points)
    points = mixture.draw(count * half, rng)
    unit, stretch = chart.to_unit(points)
    of_fresh = log_like(unit) + stretch - mixture.log_density(points)
    return np.array(list(map(_bridge, np.split(of_draws, count), np.split(of_fresh, count))))


def _bridge(of_draws: Array, of_fresh: Array) -> float:
    def balance(log_z: float) -> float:
        return float(expit(log_z - of_draws).sum() - expit(of_fresh - log_z).sum())

    both = np.append(of_draws, of_fresh)
    return float(brentq(balance, both.min() - 1, both.max() + 1))
