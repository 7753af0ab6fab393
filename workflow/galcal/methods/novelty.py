"""No point is run twice."""

import numpy as np

from galcal.arrays import Array

SAME_POINT = 1e-5
"""Points this close along every side of the unit cube count as one."""


def is_new(points: Array, taken: Array) -> Array:
    """Which `points` repeat none in `taken`."""
    return same_rows(points, taken) < 0


def same_rows(points: Array, taken: Array) -> Array:
    """For each of `points`, the row of `taken` that it repeats, or -1."""
    from scipy.spatial import KDTree

    if not len(taken) or not len(points):
        return np.full(len(points), -1)
    gaps, rows = KDTree(taken).query(points, p=np.inf, distance_upper_bound=SAME_POINT)
    return np.where(np.isinf(gaps), -1, rows)


def only_new(points: Array, taken: Array) -> Array:
    """`points` in their order, less those that repeat an earlier one or one in `taken`."""
    from scipy.spatial import KDTree

    # Exact copies go first, as the pairs among many copies of one point would fill the memory.
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    points = points[is_new(points, taken)]
    pairs = KDTree(points).query_pairs(SAME_POINT, p=np.inf, output_type="ndarray")
    return np.delete(points, pairs[:, 1], axis=0)
