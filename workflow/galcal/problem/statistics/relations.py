"""Median relations and early-type fractions from two-dimensional tables."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.quantities import Statistic
from galcal.problem.statistics.snapshots import blend, bracket
from galcal.problem.statistics.tables import DENSITY, DENSITY_SQUARED, TABLES, Axis

_TYPICAL_SCATTER_DEX = 0.25


def overlap(axis: Axis, low: Array, high: Array) -> Array:
    """The share (windows, bins) of each inner bin that lies between `low` and `high`."""
    edges = axis.edges
    inside = np.minimum(edges[1:], high[:, None]) - np.maximum(edges[:-1], low[:, None])
    return np.asarray(np.maximum(inside, 0) / axis.step)


class Relation:
    def __init__(self, statistic: Statistic, data: Observation, snapshots: Sequence[float]) -> None:
        self._kind = statistic.kind
        across, self._axis = TABLES[statistic.table].axes
        x = np.array(data.x)
        if (outside := x[(x < across.low) | (x > across.high)]).size:
            raise InputError(
                f"x = {outside[0]:g} ({statistic.x.unit}) is outside what the model covers, "
                f"{across.low:g} to {across.high:g}. Check the units."
            )
        self._windows = overlap(across, x - data.bin_width / 2, x + data.bin_width / 2)
        pair, self._share = bracket(snapshots, np.array([data.redshift]))
        self.redshifts: list[float] = [snapshots[index] for index in pair[:, 0]]

    def __call__(self, tables: Sequence[Array]) -> tuple[Array, Array]:
        """y and its shot noise, from the table at each of `redshifts`. y is 0 with no galaxies."""
        y, noise = blend(np.array([self._measure(table) for table in tables]), self._share)
        return y, noise

    def _measure(self, table: Array) -> tuple[Array, Array]:
        density = self._windows @ table[DENSITY, 1:-1]
        variance = (self._windows @ table[DENSITY_SQUARED, 1:-1]).sum(axis=1)
        found = density.sum(axis=1) > 0
        total = np.where(found, density.sum(axis=1), 1)
        below = np.cumsum(density, axis=1)[:, :-1] / total[:, None]
        if self._kind == "fraction":
            y = np.maximum(1 - below[:, self._axis.size // 2], 0) * found
            return y, np.sqrt(y * np.abs(1 - y) * variance) / total
        y = found * 10 ** np.array([np.interp(0.5, row, self._axis.edges) for row in below])
        return y, y * np.log(10) * _TYPICAL_SCATTER_DEX * np.sqrt(variance) / total
