"""Interpolation between snapshots."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError

# Snapshots sit at odd redshifts such as 2.00203, while data are quoted at round ones.
TOLERANCE = 0.011


def bracket(snapshots: Sequence[float], z: Array) -> tuple[Array, Array]:
    """Indices (2, n) of the snapshots around each z, and the share of the upper one."""
    grid = np.asarray(snapshots)
    outside = (z < grid[0] - TOLERANCE) | (z > grid[-1] + TOLERANCE)
    if outside.any():
        raise InputError(
            f"it needs redshifts {z.min():.3g} to {z.max():.3g}, but `snapshots` cover only "
            f"{grid[0]:g} to {grid[-1]:g}."
        )
    position = np.interp(z, grid, np.arange(len(grid)))
    indices = np.array([np.floor(position), np.ceil(position)]).astype(int)
    return indices, position - indices[0]


def blend(pair: Array, share: Array) -> Array:
    """Interpolate logarithmically; an empty side counts as a thousandth of the other."""
    lower, upper = np.maximum(pair, 1e-3 * pair.max(axis=0))
    return lower ** (1 - share) * upper**share
