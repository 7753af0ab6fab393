"""Interpolation between snapshots, and the snapshots that it needs."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError

# Snapshots sit at odd redshifts such as 2.00203, while data are quoted at round ones.
TOLERANCE = 0.011
_RELATIVE_TOLERANCE = 0.005
WIDEST_GAP = 1.1
"""In z. tests/benchmarks/snapshot_gaps.py measures the bias of interpolating across a gap."""
_RUNGS = np.concatenate([np.arange(0, 1, 0.25), np.arange(1, 41, 0.5)])
"""The snapshots that galcal chooses for a range of redshift, so that data sets share them."""


def tolerance(z: Array | float) -> Array:
    """How far from z a snapshot may lie, and still count as being at z."""
    return np.maximum(TOLERANCE, _RELATIVE_TOLERANCE * (1 + np.asarray(z)))


def ladder(low: float, high: float) -> list[float]:
    """Snapshots that span `low` to `high`."""
    if low == high:
        return [low]
    first, last = np.searchsorted(_RUNGS, [low + 1e-9, high - 1e-9])
    return list(map(float, _RUNGS[first - 1 : last + 1]))


def bracket(snapshots: Sequence[float], z: Array) -> tuple[Array, Array]:
    """Indices (2, n) of the snapshots around each z, and the share of the upper one."""
    grid = np.asarray(snapshots)
    position = np.interp(z, grid, np.arange(len(grid)))
    indices = np.array([np.floor(position), np.ceil(position)]).astype(int)
    return indices, position - indices[0]


def require_cover(snapshots: Sequence[float], z: Array, advised: Sequence[float]) -> None:
    """Refuse to extrapolate to any z, or to interpolate across too wide a gap."""
    grid, z = np.asarray(snapshots), np.ravel(z)
    outside = (z < grid[0] - tolerance(z)) | (z > grid[-1] + tolerance(z))
    below, above = grid[bracket(snapshots, z)[0]]
    # The error of linear interpolation grows as the product of the distances to both ends.
    wide = 4 * (z - below) * (above - z) > WIDEST_GAP**2
    if not (outside | wide).any():
        return
    gaps = {*zip(below[wide], above[wide], strict=True), (-np.inf, grid[0]), (grid[-1], np.inf)}
    lacking = [
        f"{new:g}"
        for new in advised
        if any(low + tolerance(new) < new < high - tolerance(new) for low, high in gaps)
    ]
    if outside.any():
        span = " to ".join(dict.fromkeys(f"{end:.3g}" for end in (z.min(), z.max())))
        cause = f"it needs z = {span}, but `snapshots` cover only {grid[0]:g} to {grid[-1]:g}"
    else:
        cause = (
            f"z = {z[wide][0]:.3g} lies between the snapshots at {below[wide][0]:g} and "
            f"{above[wide][0]:g}, which are too far apart to interpolate"
        )
    raise InputError(f"{cause}. Add {', '.join(lacking)} to `snapshots`.")


def blend(pair: Array, share: Array, *, linear: bool = False) -> Array:
    """Interpolate logarithmically; an empty side counts as a thousandth of the other."""
    if linear:
        return np.asarray(pair[0] * (1 - share) + pair[1] * share)
    lower, upper = np.maximum(pair, 1e-3 * pair.max(axis=0))
    return lower ** (1 - share) * upper**share
