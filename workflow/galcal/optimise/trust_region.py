"""Where the acquisition is maximised: boxes around good runs, in warped coordinates."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import minimize

from galcal.arrays import Array
from galcal.emulator.gp_kernel import unwarp, warp, warp_slope

C = dict(
    most=6,
    steps=8,
    refit=1.04,
    r0=0.2,
    rmax=0.35,
    rmin=0.03,
    grow=1.3,
    shrink=0.88,
    starts=4,
    iters=25,
    orank=0,
    tops=3,
    scout=0.5,
    wait=0.3,
    always=0.0,
    reach=0.2,
    apart=0.25,
)
SIGNIFICANT_GAIN = 0.01
"""A fraction of the best objective."""


def runs_without_gain(scores: Array) -> int:
    """How many runs ago the best objective was last significantly higher than now."""
    return len(scores) - 1 - int(np.argmax((1 - SIGNIFICANT_GAIN) * scores <= scores.min()))


def next_radius(state: dict[str, Any], scores: Array, failed: int) -> float:
    """Grow after a round with a gain, else shrink. A region that has collapsed opens again."""
    if not state:
        return C["r0"]
    finished = len(scores) - state["finished"]
    if runs_without_gain(scores) < finished:
        return min(state["radius"] * C["grow"], C["rmax"])
    radius = state["radius"] * C["shrink"] ** max(0, finished + failed - state["failed"]) ** 0.5
    return radius if radius > C["rmin"] else C["rmax"]


def scouting_centres(ranked: Array, rng: np.random.Generator) -> Array:
    """Indices of runs that lead other basins than the best run's. `ranked` has the best first."""
    apart = C["apart"] * rng.uniform(0.6, 1.4)
    free, leaders = np.ones(len(ranked), dtype=bool), []
    while free.any() and len(leaders) <= C["starts"]:
        leaders.append(free.argmax())
        free &= np.square(ranked - ranked[leaders[-1]]).mean(axis=1) > apart**2
    return np.array(leaders[1:] or leaders)


def climb(
    merit: Callable[[Array], tuple[Array, Array]],
    centres: Array,
    radius: float,
    bends: Array,
    rng: np.random.Generator,
) -> Array:
    """Candidates: a random point in the box around each centre, and the summit above it."""
    middle = warp(centres, bends)
    low, high = np.maximum(middle - radius, -0.5), np.minimum(middle + radius, 0.5)
    scatter = radius * np.geomspace(0.05, 0.6, len(centres))[:, None]
    starts = np.clip(middle + scatter * rng.normal(size=middle.shape), low, high)
    # The first step of L-BFGS-B has unit length, so measure in fractions of the box.
    step = radius / 3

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
        options={"maxiter": C["iters"], "maxfun": 2 * C["iters"]},
    ).x
    return unwarp(np.vstack([step * summits.reshape(starts.shape), starts]), bends)
