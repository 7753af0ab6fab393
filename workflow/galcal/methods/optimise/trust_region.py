"""Where the acquisition is maximised: boxes around good runs, in warped coordinates."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import unwarp, warp_slope

FIRST_RADIUS, SMALLEST_RADIUS, LARGEST_RADIUS = 0.3, 0.03, 0.5
"""Half-widths of a box, where a parameter's whole range is one. The smallest is about as
fine as the processes resolve; the largest spans the range from its middle."""
GROWTH, SHRINKAGE = 1.3, 0.88
"""One gain makes up for two runs without, so a box holds its size while a third of runs gain."""
SIGNIFICANT_GAIN = 0.01
"""A fraction of the best objective. Less is within the noise of most models."""
BRISK_GAIN, BRISK_RUNS = 0.25, 8
"""A search has slowed if it gained less than this fraction in so many runs."""
BASIN_WIDTH = 0.25
"""Runs whose parameters differ by more than about this, in the mean square, are in two basins."""
BASIN_WIDTH_FACTORS = (0.6, 1.4)
"""The width is drawn afresh each time, so that the same few runs do not always lead."""
BOXES, LEADERS = 4, 3
"""Two boxes lie on the best run and the others on any of the LEADERS best, lest it be a fluke."""
MOST_SCOUTING, SCOUTING_DELAY = 0.5, 0.3
"""The best basin keeps half of the points, and all of them until SCOUTING_DELAY runs for each
parameter have passed without a gain."""
START_SCATTERS = (0.05, 0.6)
"""Of the climbs' starts, as fractions of the radius: from polishing a run to crossing its box."""
FIRST_STEP = 1 / 3
"""Of a climb, as a fraction of the radius. L-BFGS-B would else leap to a corner of the box."""
CLIMBING_STEPS = 25
"""The merit is only an estimate, so its summit need not be found exactly."""


def runs_without_gain(scores: Array) -> int:
    """How many runs have followed the first one that came close to the best."""
    return len(scores) - 1 - int(np.argmax((1 - SIGNIFICANT_GAIN) * scores <= scores.min()))


def next_radius(radius: float, scores: Array, finished: int, failed: int) -> float:
    """Grow if the round's `finished` runs gained, else shrink. A collapsed box opens again."""
    if runs_without_gain(scores) < finished:
        return min(radius * GROWTH, LARGEST_RADIUS)
    radius *= SHRINKAGE ** np.sqrt(max(0, finished + failed))
    return radius if radius > SMALLEST_RADIUS else LARGEST_RADIUS


def scouting_share(scores: Array, dimensions: int) -> float:
    """The share of points to spend in other basins: none while gaining, half once stalled."""
    stalled = runs_without_gain(scores) / dimensions - SCOUTING_DELAY
    return MOST_SCOUTING * float(np.clip(stalled, 0, 1))


def has_slowed(scores: Array) -> bool:
    return bool(scores.min() > (1 - BRISK_GAIN) * scores[:-BRISK_RUNS].min(initial=np.inf))


def best_runs(ranked: Array, rng: np.random.Generator) -> Array:
    """Centres for boxes, from warped runs that are `ranked` best first."""
    return ranked[[0, 0, *rng.integers(LEADERS, size=BOXES - 2)]]


def other_basins(ranked: Array, rng: np.random.Generator) -> Array:
    """The best runs that are far from the best of all, and from each other."""
    apart = BASIN_WIDTH * rng.uniform(*BASIN_WIDTH_FACTORS)
    free, leaders = np.ones(len(ranked), dtype=bool), list[Array]()
    while free.any() and len(leaders) <= BOXES:
        leaders.append(ranked[free.argmax()])
        free &= np.square(ranked - leaders[-1]).mean(axis=1) > apart**2
    return np.array(leaders[1:] or leaders)


def climb(
    merit: Callable[[Array], tuple[Array, Array]],
    centres: Array,
    radius: float,
    bends: Array,
    rng: np.random.Generator,
) -> Array:
    """Candidates in the unit cube: a random point in each box, and the summit above it."""
    low, high = np.maximum(centres - radius, -0.5), np.minimum(centres + radius, 0.5)
    scatter = radius * np.geomspace(*START_SCATTERS, len(centres))[:, None]
    starts = np.clip(centres + scatter * rng.normal(size=centres.shape), low, high)
    # The first step of L-BFGS-B has unit length.
    step = FIRST_STEP * radius

    def loss(flat: Array) -> tuple[float, Array]:
        unit = unwarp(step * flat.reshape(starts.shape), bends)
        value, gradient = merit(unit)
        return -value.sum(), -step * (gradient / warp_slope(unit, bends)).ravel()

    summits = minimize(
        loss,
        starts.ravel() / step,
        jac=True,
        method="L-BFGS-B",
        bounds=np.c_[low.ravel(), high.ravel()] / step,
        options={"maxiter": CLIMBING_STEPS, "maxfun": 2 * CLIMBING_STEPS},
    ).x
    return unwarp(np.vstack([step * summits.reshape(starts.shape), starts]), bends)
