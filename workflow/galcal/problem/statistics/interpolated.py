"""A model's finished curve, at the points of a data set."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, MissingCurve, ModelFailure, suggest
from galcal.problem.data.observed import Observation
from galcal.problem.statistics.snapshots import TOLERANCE, tolerance

Snapshots = Mapping[float, Mapping[str, Array]]
"""A run's tables or curves, by redshift and then by name."""

_OFF_CENTRE = 0.05
"""How far a snapshot may lie from the middle of a slice, in ln(1 + z), and still stand for it."""
_BIN_NODES = 32
_SAME_BIN = 0.01
"""Share of a bin's width within which two centres are the same."""


@cache
def _quadrature() -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(_BIN_NODES)


class Interpolated:
    """Reads the first of `names` that the run has at one of `redshifts`."""

    def __init__(
        self, data: Observation, names: Sequence[str], redshifts: Collection[float]
    ) -> None:
        self._data, self._names = data, list(dict.fromkeys(filter(None, names)))
        self.redshifts = set(redshifts)

    def __call__(self, run: Snapshots) -> tuple[Array, Array]:
        """Linear y, and its noise, which is unknown."""
        data, (x, y) = self._data, self._curve(run)
        if y.min() < 0 and not data.linear:
            raise ModelFailure(
                f"y of '{self._names[0]}' is negative at x = {x[y.argmin()]:g}; write y itself, "
                "not its logarithm, or give the data set `compare: linear`"
            )
        if data.logarithmic_x and x[0] <= 0 < x[-1]:
            x, y = x[x > 0], y[x > 0]
        wanted, weights = self._nodes(x)
        ends = np.ravel(data.x_edges) if wanted.shape[1] > 1 and data.x_edges else wanted
        slack = 1e-6 * (x[-1] - x[0] or abs(x[0]))
        if ends.min() < x[0] - slack or ends.max() > x[-1] + slack:
            raise ModelFailure(
                f"the data '{self._names[0]}' span x = {ends.min():g} to {ends.max():g}, outside "
                f"what the model covers, {x[0]:g} to {x[-1]:g}"
            )
        if data.logarithmic_x:
            wanted, x = np.log(wanted), np.log(x)
        values = self._between(wanted, x, y) @ weights
        return values / data.normalisation(values), np.zeros(len(values))

    def beside(self, others: Iterable[Observation], *, dated: bool) -> "Interpolated":
        """A curve that is named only for its statistic cannot serve data selected in two ways.

        `dated` says whether the model gives other curves at other redshifts.
        """

        def selection(data: Observation) -> tuple[object, ...]:
            span = None if dated and data.at_one_redshift else (data.redshift, data.z_range)
            return data.flux_limit, data.differential, span

        data = self._data
        rivals = (each for each in others if each.statistic == data.statistic)
        if data.entry == data.statistic or all(selection(r) == selection(data) for r in rivals):
            return self
        return Interpolated(data, [n for n in self._names if n != data.statistic], self.redshifts)

    def _nodes(self, x: Array) -> tuple[Array, Array]:
        """Where to read the curve, (points, nodes), and the weight of each node."""
        centres, (low, high) = np.array(self._data.x), self._data.bins()
        if not self._data.x_edges:
            return centres[:, None], np.ones(1)
        slack = _SAME_BIN * (high - low)
        first, after = np.searchsorted(x, [low + slack, high - slack])
        if np.all(after - first == 1) and np.all(np.abs(x[first] - centres) <= slack):
            return x[first, None], np.ones(1)  # The model wrote the very bins of the data.
        nodes, weights = _quadrature()
        return low[:, None] + (high - low)[:, None] * (nodes + 1) / 2, weights / 2

    def _between(self, wanted: Array, x: Array, y: Array) -> Array:
        """In log y; in y for linear data, and beside an empty bin."""
        straight = np.interp(wanted, x, y)
        if self._data.linear:
            return straight
        emptiness = np.interp(wanted, x, y == 0)
        curved = np.exp(np.interp(wanted, x, np.log(np.where(y > 0, y, 1))))
        # A straight line from a full bin would break an upper limit that the empty one meets.
        meets_limit = (emptiness > 0.5) & (self._data.sides() > 0)[:, None]
        return np.where(emptiness > 1e-9, straight * ~meets_limit, curved)

    def _curve(self, run: Snapshots) -> Array:
        own = {z: run[z] for z in sorted(self.redshifts) if z in run}
        for name in self._names:
            found = {z: curves[name] for z, curves in own.items() if name in curves}
            if not found:
                continue
            lowest, curve = next(iter(found.items()))
            if lowest < TOLERANCE or all(np.array_equal(curve, c) for c in found.values()):
                return curve
            raise ModelFailure(
                f"'{name}' comes at redshifts {list(found)}: choose one with `redshift`"
            )
        given = sorted({name for curves in own.values() for name in curves})
        where = f" at z = {min(own):g}" if len(own) == 1 and min(own) > 0 else ""
        raise MissingCurve(
            f"the output{where} has no data set '{self._names[0]}'. "
            f"{suggest(self._names[0], given)}"
        )


def curve_measure(data: Observation, snapshots: Sequence[float]) -> Interpolated:
    """Curves are never interpolated in redshift: the data's own must be a snapshot."""
    names = [data.name, data.entry, data.statistic or ""]
    if data.undated:
        is_slice = data.name not in ("", data.entry)  # Only its name tells it from the others.
        return Interpolated(data, names[:1] if is_slice else names, snapshots)
    nearest = min(snapshots, key=lambda z: abs(z - data.redshift))
    reach = float(tolerance(data.redshift))
    if data.z_range and data.at_one_redshift:
        half = (data.z_range[1] - data.z_range[0]) / 2
        reach = max(reach, min(half * (1 + 1e-9), _OFF_CENTRE * (1 + data.redshift)))
    if abs(nearest - data.redshift) > reach:
        raise InputError(
            f"the data are at z = {data.redshift:g}, but the model is run only at "
            f"{', '.join(f'{z:g}' for z in snapshots)}. Add {data.redshift:g} to `snapshots`."
        )
    return Interpolated(data, names, [nearest])


def imported_measure(data: Observation) -> Interpolated:
    """Imported curves have no redshift, so only a name can say that one is the data's own."""
    name = data.name or data.entry
    is_local = name == data.entry and not data.redshift
    return Interpolated(data, [name, data.statistic or ""] if is_local else [name], [0.0])
