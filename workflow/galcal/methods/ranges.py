"""The range of any quantity over the posterior, from real runs alone."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from galcal.arrays import Array

FEWEST_DRAWS = 3
"""Two values say next to nothing about a width."""


@dataclass(frozen=True)
class Ranges:
    median: float
    low: float
    high: float
    """`low` and `high` hold 68%."""
    low_95: float
    high_95: float


def posterior_ranges(at_draws: Array, usual: float, fresh: Array) -> Ranges | None:
    """Where a run at a new posterior draw, with new random numbers, would put a quantity.

    `at_draws` are its values in the `verify` runs; `usual` and `fresh` those of the best fit, with
    the usual random numbers and with others (none, if the model has none). The quantity, or its
    logarithm if all values are positive, is taken to be normal: a few dozen draws give no tails of
    their own. Student's t then allows for how few they are.
    """
    draws, seeds = np.asarray(at_draws, dtype=float), np.append(usual, fresh)
    draws = draws[np.isfinite(draws)]
    seeds = seeds[np.isfinite(seeds)] if np.isfinite(usual) else seeds[:0]
    if len(draws) < FEWEST_DRAWS:
        return None
    lowest = np.append(draws, seeds).min()
    if lowest > 0:
        draws, seeds = np.log(draws), np.log(seeds)
    samples = [draws, seeds] if len(seeds) > 1 else [draws]
    centre = draws.mean() + (seeds.mean() - seeds[0] if len(seeds) else 0)
    counts = np.array([len(sample) for sample in samples])
    variances = np.array([sample.var(ddof=1) for sample in samples]) * (1 + 1 / counts)
    values = np.full(5, centre)
    if variances.any():
        freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()  # Welch-Satterthwaite
        values += np.sqrt(variances.sum()) * stats.t.ppf([0.5, 0.16, 0.84, 0.025, 0.975], freedom)
    if lowest >= 0:
        values = np.exp(values) if lowest else np.maximum(values, 0)
    return Ranges(*values.tolist())
