"""The global minimum of a cheap, vectorised function in the unit cube."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import differential_evolution

from galcal.arrays import Array

POPULATION, GENERATIONS = 80, 200
SCOUTS = 2000
MARGIN = 0.05
"""The search box overhangs the cube, so that a minimum on a bound is reached exactly."""


def minimise(
    function: Callable[[Array], Array],
    dimensions: int,
    *,
    seed: int,
    starts: Array | None = None,
    generations: int = GENERATIONS,
) -> Array:
    """Differential evolution from the best of random points and `starts` (n, dimensions).

    `function` maps (n, dimensions) to (n,). The answer is never worse than the best start.
    """
    rng = np.random.default_rng(seed)
    population = _best(function, rng.random((SCOUTS, dimensions)), POPULATION)
    if starts is not None:
        given = _best(function, np.atleast_2d(starts), POPULATION // 2)
        population[-len(given) :] = given
    result = differential_evolution(
        lambda columns: function(columns.T.clip(0, 1)),
        [(-MARGIN, 1 + MARGIN)] * dimensions,
        strategy="randtobest1bin",
        maxiter=generations,
        tol=1e-5,
        mutation=(0.5, 0.9),
        recombination=0.9,
        rng=rng,
        polish=False,
        init=population,
        updating="deferred",
        vectorized=True,
    )
    return result.x.clip(0, 1)


def _best(function: Callable[[Array], Array], points: Array, count: int) -> Array:
    return points[np.argsort(function(points), kind="stable")[:count]]
