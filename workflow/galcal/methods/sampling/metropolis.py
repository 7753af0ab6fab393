"""The Metropolis sampler of Madar, Baugh & Shi (2024), with all chains advanced together."""

import numpy as np

from galcal.methods.sampling.chains import Chains, LogLike

STEP = 1 / 20
MOST_DRAWS = 500


def metropolis(
    log_like: LogLike, dimensions: int, chains: int, steps: int, rng: np.random.Generator
) -> Chains:
    """Laplace steps from uniform starts, with the first half discarded.

    A step past a bound is reflected. That keeps the proposal symmetric, which redrawing does not.
    """
    kept = steps // 2
    stride = -(-kept // MOST_DRAWS)
    unit = np.empty((chains, kept // stride, dimensions))
    values = np.empty(unit.shape[:2])
    best, best_value = np.empty((chains, dimensions)), np.full(chains, -np.inf)
    if not chains:
        return Chains(unit, values, best, best_value)
    point = rng.random((chains, dimensions))
    value = log_like(point)
    for step in range(kept - steps, kept):
        proposed = 1 - np.abs((point + rng.laplace(0, STEP, point.shape)) % 2 - 1)
        proposed_value = log_like(proposed)
        accepted = proposed_value > value - rng.standard_exponential(chains)
        point[accepted], value[accepted] = proposed[accepted], proposed_value[accepted]
        if step >= 0:
            better = value >= best_value
            best[better], best_value[better] = point[better], value[better]
            if (step + 1) % stride == 0:
                unit[:, step // stride], values[:, step // stride] = point, value
    return Chains(unit, values, best, best_value)
