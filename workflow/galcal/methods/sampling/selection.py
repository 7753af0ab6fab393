"""Choose which candidate points are worth a run."""

import numpy as np
from scipy.spatial.distance import cdist

from galcal.arrays import Array
from galcal.methods.runs import Evaluations

SAME = 1e-4
"""Points closer than this in the unit cube would repeat a run."""


def likely_to_run(candidates: Array, data: Evaluations) -> Array:
    """Those candidates that are nearer to a finished run than to a failed one."""
    if not len(data.failed):
        return candidates
    return candidates[_gaps(candidates, data.unit) < _gaps(candidates, data.failed)]


def first_new(candidates: Array, count: int, taken: Array) -> Array:
    """The first `count` candidates that repeat neither a point in `taken` nor one another."""
    gaps = _gaps(candidates, taken)
    return _pick(candidates, count, gaps, farthest=False)


def spread_out(candidates: Array, count: int, taken: Array) -> Array:
    """Up to `count` candidates, each the farthest from `taken` and from those before it.

    A mode that holds a single candidate and no run is thus served before any other is crowded.
    """
    return _pick(candidates, count, _gaps(candidates, taken), farthest=True)


def _pick(candidates: Array, count: int, gaps: Array, *, farthest: bool) -> Array:
    rows: list[int] = []
    while len(rows) < count and (gaps > SAME).any():
        rows.append(int(np.argmax(gaps if farthest else gaps > SAME)))
        gaps = np.minimum(gaps, _gaps(candidates, candidates[rows[-1:]]))
    return candidates[rows]


def _gaps(points: Array, others: Array) -> Array:
    """The distance from each point to the nearest of `others`."""
    gaps = np.full(len(points), np.inf)
    for start in range(0, len(others), 1000):
        gaps = np.minimum(gaps, cdist(points, others[start : start + 1000]).min(axis=1))
    return gaps
