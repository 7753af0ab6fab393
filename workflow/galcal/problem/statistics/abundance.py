"""Luminosity functions, counts and redshift distributions from one-dimensional tables.

Each is a weighted sum of terms n(low < X < high, z), where X is the table's coordinate, so the
geometry is worked out once and every run then costs a few array operations.
"""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.cosmology import Distances
from galcal.problem.data.observed import Observation
from galcal.problem.statistics.epochs import Epochs, slice_of
from galcal.problem.statistics.snapshots import blend
from galcal.problem.statistics.tables import DENSITY, DENSITY_SQUARED

_Z_STEP, _BIN_NODES = 0.025, 4
"""Counts then share their nodes with a redshift distribution in bins of 0.1, and equal its sum."""
_NEAREST_Z = 1e-3
_DIFFERENTIAL_DEX = 0.05


class Abundance:
    def __init__(self, data: Observation, snapshots: Sequence[float], distances: Distances) -> None:
        assert data.measured
        self._statistic, self._distances = data.measured, distances
        x = np.array(data.x)[:, None]
        low, high = data.bins()[..., None]
        if self._statistic.kind == "density":
            z, shares = slice_of(data, distances)
            z, self._weight = np.repeat(z, len(x), axis=0), shares / (high - low)
        else:
            z, self._weight = self._light_cone(data)
        self._epochs = Epochs(data, snapshots, z)
        self.redshifts = self._epochs.redshifts
        if self._statistic.kind == "density":
            limits = [edge + self._statistic.x.table_offset for edge in (low, high)]
        elif data.differential:
            if not data.x_edges:
                low, high = x * 10**-_DIFFERENTIAL_DEX, x * 10**_DIFFERENTIAL_DEX
            limits = [self._threshold(low), self._threshold(high)]
            self._weight = self._weight / (high - low)
        else:
            flux = x if self._statistic.kind == "counts" else np.array(data.flux_limit)
            limits = [self._threshold(flux), np.array(np.inf)]
        self._locate([np.broadcast_to(limit, self._epochs.pair.shape) for limit in limits], data)

    def __call__(self, tables: Sequence[Array]) -> tuple[Array, Array]:
        """y and its shot noise, from the table at each of `redshifts`."""
        sums = np.array([table[[DENSITY, DENSITY_SQUARED]] for table in tables]).swapaxes(0, 1)
        above = np.cumsum(sums[..., ::-1], axis=-1)[..., ::-1]
        pair, share = self._epochs.pair, self._epochs.share
        low, high = (
            above[:, pair, cell] - part * sums[:, pair, cell] for cell, part in self._limits
        )
        density, variance = np.maximum(low - high, 0)
        y = (self._weight * blend(density, share)).sum(axis=1)
        return y, (self._weight * blend(np.sqrt(variance), share)).sum(axis=1)

    def one_galaxy(self, volume: float) -> Array:
        """y for one galaxy in `volume`, (Mpc/h)^3, at each snapshot."""
        return self._weight.sum(axis=1) / volume

    def _light_cone(self, data: Observation) -> tuple[Array, Array]:
        """Redshift nodes (points, nodes) and the volume per square degree that each stands for."""
        x = np.array(data.x)[:, None]
        if self._statistic.kind == "dndz":
            if data.flux_limit is None:
                raise InputError("a redshift distribution needs `flux_limit`.")
            start, end = data.bins()[..., None]
            steps = max(_BIN_NODES, round((end - start).max() / _Z_STEP / 4))
            z = start + (end - start) * (np.arange(steps) + 0.5) / steps
            z = np.maximum(z, _NEAREST_Z)
            return z, self._distances.volume_element(z) / steps
        if data.z_range is None:
            raise InputError("counts need `z_range`.")
        if (faintest := np.min(data.x_edges or x)) <= 0:
            raise InputError(f"the flux {faintest:g} is not positive; is x a logarithm?")
        low, high = data.z_range
        steps = max(16, round((high - low) / _Z_STEP))
        z = np.tile(low + (high - low) * (np.arange(steps) + 0.5) / steps, (len(x), 1))
        return z, self._distances.volume_element(z) * (high - low) / steps

    def _threshold(self, flux: Array) -> Array:
        """log10 of the luminosity, in each bracketing snapshot's table, that gives `flux`."""
        z = self._epochs.z
        luminosity = flux * self._distances.flux_sphere(z) * self._statistic.flux_unit
        if self._statistic.spectral_index is not None:
            shift = (1 + self._epochs.sides) / (1 + z)
            luminosity = luminosity / (1 + z) * shift**self._statistic.spectral_index
        return np.asarray(np.log10(luminosity))

    def _locate(self, limits: list[Array], data: Observation) -> None:
        axis = data.table.axes[0]
        # The nearest slices of a light cone may fall below the table: they hold no volume.
        beyond = (limits[0] < axis.low - 1e-9) | (limits[0] > axis.high)
        beyond |= np.isfinite(limits[1]) & (limits[1] > axis.high + 1e-9)
        share = (beyond.any(axis=0) * self._weight).sum(axis=1) / self._weight.sum(axis=1)
        if share.max() > 0.01:
            what = f"x = {data.x[int(share.argmax())]:g} ({self._statistic.x.unit})"
            if self._statistic.kind == "dndz":
                what = f"flux_limit = {data.flux_limit:g}"
            raise InputError(f"{what} is outside what the model covers. Check the units.")
        self._limits = []
        for limit in limits:
            position = np.clip((limit - axis.low) / axis.step + 1, 1, axis.size + 2)
            cell = np.minimum(position.astype(int), axis.size + 1)
            self._limits.append((cell, position - cell))
