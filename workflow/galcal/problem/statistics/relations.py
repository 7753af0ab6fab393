"""Median relations and fractions from two-dimensional tables."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.cosmology import Distances
from galcal.problem.data.observed import Observation
from galcal.problem.statistics.epochs import Epochs, slice_of
from galcal.problem.statistics.snapshots import blend
from galcal.problem.statistics.tables import DENSITY, DENSITY_SQUARED, Axis

_TYPICAL_SCATTER_DEX = 0.25
_MEDIAN_OVER_MEAN_ERROR = 1.25


def overlap(axis: Axis, low: Array, high: Array) -> Array:
    """The share (windows, bins) of each inner bin that lies between `low` and `high`."""
    edges = axis.edges
    inside = np.minimum(edges[1:], high[:, None]) - np.maximum(edges[:-1], low[:, None])
    return np.asarray(np.maximum(inside, 0) / axis.step)


class Relation:
    def __init__(self, data: Observation, snapshots: Sequence[float], distances: Distances) -> None:
        assert data.measured
        self._data, self._kind, self._table = data, data.measured.kind, data.table
        across, x = self._table.axes[0], np.array(data.x)
        if (outside := x[(x < across.low) | (x > across.high)]).size:
            raise InputError(
                f"x = {outside[0]:g} ({data.measured.x.unit}) is outside what the model covers, "
                f"{across.low:g} to {across.high:g}. Check the units."
            )
        self._windows = overlap(across, *data.bins())
        z, self._weight = slice_of(data, distances)
        self._epochs = Epochs(data, snapshots, z[0])
        self.redshifts = self._epochs.redshifts

    def __call__(self, tables: Sequence[Array]) -> tuple[Array, Array]:
        """y and its shot noise, from the table at each of `redshifts`."""
        pairs = np.array([self._measure(table) for table in tables])[self._epochs.pair]
        at_nodes = blend(pairs, self._epochs.share[:, None, None], linear=self._data.linear)
        y, noise = np.tensordot(self._weight[0], at_nodes, 1)
        return y, noise

    def _measure(self, table: Array) -> tuple[Array, Array]:
        """With no galaxies y is 0, or for a median of a linear column the bottom of its range."""
        density = self._windows @ table[DENSITY, 1:-1]
        variance = (self._windows @ table[DENSITY_SQUARED, 1:-1]).sum(axis=1)
        found = density.sum(axis=1) > 0
        total = np.where(found, density.sum(axis=1), 1)
        shares, scatter = density / total[:, None], np.sqrt(variance) / total
        if self._kind == "fraction":
            y = np.minimum(shares @ self._counted(), 1)
            return y, np.sqrt(y * (1 - y)) * scatter
        axis = self._table.axes[1]
        below = np.cumsum(shares, axis=1)[:, :-1]
        y = np.array([np.interp(0.5, row, axis.edges) for row in below])
        if axis.log:
            return found * 10**y, found * 10**y * np.log(10) * _TYPICAL_SCATTER_DEX * scatter
        spread = [np.ptp(np.interp([0.16, 0.84], row, axis.edges)) / 2 for row in below]
        return np.where(found, y, axis.low), _MEDIAN_OVER_MEAN_ERROR * scatter * spread

    def _counted(self) -> Array:
        """The share of each bin along the table's last axis that counts towards the fraction."""
        if self._table.split:
            return np.array([0.0, 1.0])
        axis = self._table.axes[1]
        if axis.column == "bulge_fraction":
            return np.concatenate([[0], overlap(axis, np.array([0.5]), np.array([1]))[0], [1]])
        cut = np.log10([self._data.quenched_below])
        return np.concatenate([[1], overlap(axis, np.array([axis.low]), cut)[0], [0]])
