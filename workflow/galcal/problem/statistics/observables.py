"""What a run predicts at the points of a data set."""

from collections.abc import Mapping, Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, MissingCurve, ModelFailure, suggest
from galcal.problem.cosmology import Distances
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.abundance import Abundance
from galcal.problem.statistics.quantities import STATISTICS
from galcal.problem.statistics.relations import Relation
from galcal.problem.statistics.snapshots import TOLERANCE

Snapshots = Mapping[float, Mapping[str, Array]]
"""A run's tables or curves, by redshift and then by name."""

DEEPEST_FLOOR_DEX = 3.0
SHALLOWEST_FLOOR_DEX = 1.0


class Binned:
    """A statistic computed from stored histograms."""

    def __init__(self, data: Observation, snapshots: Sequence[float], distances: Distances) -> None:
        assert data.statistic is not None
        statistic = STATISTICS[data.statistic]
        self.table = statistic.table
        self._total = None
        self._measure: Abundance | Relation
        if statistic.kind in ("median", "fraction"):
            self._measure = Relation(statistic, data, snapshots)
        else:
            self._measure = Abundance(statistic, data, snapshots, distances)
        if statistic.normalised:
            above_limit = data.model_copy(update={"x": [data.flux_limit]})
            counts = STATISTICS["smg_counts"]
            self._total = Abundance(counts, above_limit, snapshots, distances)
        self.redshifts = {*self._measure.redshifts, *(self._total.redshifts if self._total else ())}

    def __call__(self, run: Snapshots) -> tuple[Array, Array]:
        """Linear y, zero in an empty bin, and its shot noise."""
        y, noise = self._measure([run[z][self.table] for z in self._measure.redshifts])
        if self._total is None:
            return y, noise
        total = self._total([run[z][self.table] for z in self._total.redshifts])[0]
        return (y / total, noise / total) if total > 0 else (y, noise)

    def one_galaxy(self, volume: float) -> Array | None:
        counted = isinstance(self._measure, Abundance) and self._total is None
        return self._measure.one_galaxy(volume) if counted else None  # type: ignore[union-attr]


class Interpolated:
    """A finished curve, interpolated in log y to the observed x."""

    def __init__(self, name: str, data: Observation) -> None:
        self._names = list(dict.fromkeys(filter(None, [name, data.statistic])))
        self._x, self._redshift = np.array(data.x), data.redshift
        self.redshifts = {data.redshift}
        self._log_x = data.statistic is not None and STATISTICS[data.statistic].kind == "counts"

    def __call__(self, run: Snapshots) -> tuple[Array, Array]:
        x, y = self._curve(run)
        slack = 1e-6 * (x[-1] - x[0] or abs(x[0]))
        if self._x[0] < x[0] - slack or self._x[-1] > x[-1] + slack:
            raise ModelFailure(
                f"the data '{self._names[0]}' span x = {self._x[0]:g} to {self._x[-1]:g}, outside "
                f"what the model covers, {x[0]:g} to {x[-1]:g}"
            )
        wanted, x = (np.log(self._x), np.log(x)) if self._log_x else (self._x, x)
        filled = y > 0
        log_y = np.interp(wanted, x, np.log(np.where(filled, y, 1)))
        beside_empty = np.interp(wanted, x, ~filled) > 1e-9
        return np.where(beside_empty, np.interp(wanted, x, y), np.exp(log_y)), 0 * wanted

    def _curve(self, run: Snapshots) -> Array:
        for name in self._names:
            found = {z: curves[name] for z, curves in run.items() if name in curves}
            matching = [z for z in found if abs(z - self._redshift) < TOLERANCE or len(found) == 1]
            if matching:
                return found[matching[0]]
            if found:
                raise ModelFailure(
                    f"'{name}' comes at redshifts {list(found)}: choose one with `redshift`"
                )
        given = sorted({name for curves in run.values() for name in curves})
        raise MissingCurve(
            f"the output has no data set '{self._names[0]}'. {suggest(self._names[0], given)}"
        )


def measure_of(
    data: Observation, snapshots: Sequence[float], distances: Distances | None
) -> Binned | Interpolated:
    """`distances` is None for a model that gives curves. Refuses snapshots that cannot serve.

    The measure maps `Snapshots` to y and its noise, and reads only its `redshifts`.
    """
    return Binned(data, snapshots, distances) if distances else Interpolated(data.entry, data)


def floor_of(data: Observation, one_galaxy: Array | None) -> Array:
    """log10 y of an empty bin: half a galaxy, kept between 1 and 3 dex under the data."""
    observed = np.log10(data.y)
    half = -np.inf if one_galaxy is None else np.log10(one_galaxy / 2)
    return np.asarray(np.clip(half, observed - DEEPEST_FLOOR_DEX, observed - SHALLOWEST_FLOOR_DEX))


def check_distance(data: Observation, y: Array) -> None:
    """Refuse data that lie several dex to one side of all runs `y`: (runs, points)."""
    if data.statistic and STATISTICS[data.statistic].normalised:
        return
    with np.errstate(divide="ignore"):
        offsets = np.log10(y / np.array(data.y))
    above, below = np.median(offsets, axis=1).min(), np.quantile(y / data.y, 0.75, axis=1).max()
    if above > 2.5 or below < 10**-2.5:
        side = f"{above:.1f} dex above" if above > 0 else "over 2.5 dex below"
        raise InputError(
            f"every one of {len(y)} runs lies at least {side} the data, which nearly always means "
            "a mistake in `units`. If there is none, set `allow_distant: true`. No run is lost."
        )
