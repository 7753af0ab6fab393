"""The sum of a column over all galaxies in a unit of volume, against redshift."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.problem.cosmology import Distances
from galcal.problem.data.observed import Observation
from galcal.problem.statistics.epochs import Epochs, by_volume
from galcal.problem.statistics.snapshots import blend
from galcal.problem.statistics.tables import DENSITY, DENSITY_SQUARED


class History:
    def __init__(self, data: Observation, snapshots: Sequence[float], distances: Distances) -> None:
        axis = data.table.axes[0]
        centres = 10 ** (axis.edges[1:] - axis.step / 2)
        self._values = np.concatenate([[0], centres, [10**axis.high]])
        low, high = data.bins()
        z, self._weight = by_volume(np.maximum(low, 0), high, distances)
        self._epochs = Epochs(data, snapshots, z)
        self.redshifts = self._epochs.redshifts

    def __call__(self, tables: Sequence[Array]) -> tuple[Array, Array]:
        """y and its shot noise, from the table at each of `redshifts`."""
        totals = np.array([table[DENSITY] @ self._values for table in tables])
        noises = np.sqrt([table[DENSITY_SQUARED] @ self._values**2 for table in tables])
        y, noise = (
            (self._weight * blend(values[self._epochs.pair], self._epochs.share)).sum(axis=1)
            for values in (totals, noises)
        )
        return y, noise
