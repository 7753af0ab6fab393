"""What nuisance parameters do to a model's curves."""

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.objective import Objective, Target
from galcal.problem.parameter import Parameter
from galcal.problem.space import Space

SCATTER_NODES = 9
"""Of Gauss-Hermite quadrature: exact to 0.001 dex while the curve falls under 1 dex per scatter."""


class Systematics:
    """The nuisance parameters of all data sets, named `<data set>.<kind>`."""

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._affected = [t for t in objective.targets if t.nuisance and t.weight > 0]
        self.parameters: dict[str, Parameter] = {
            f"{target.name}.{kind}": parameter
            for target in self._affected
            for kind, parameter in target.nuisance or ()
            if parameter
        }
        self.space = Space.of(self.parameters)
        """Of those that vary."""
        for target in self._affected:
            along_x = {f"{target.name}.x_offset", f"{target.name}.x_scatter"}
            if along_x & self.parameters.keys() and not np.ptp(target.x):
                raise InputError(
                    f"datasets.{target.name}.nuisance: an offset or scatter in x needs data at "
                    "two or more values of x."
                )

    def apply(self, log_y: Array, unit: Array) -> Array:
        """Curves (n, bins) as they would be observed, at points (n, varied) of `space`'s cube."""
        if not self.parameters:
            return log_y
        values = {name: np.full(len(unit), p.range[0]) for name, p in self.parameters.items()}
        values |= dict(zip(self.space.names, self.space.from_unit(unit).T, strict=True))
        observed = np.array(log_y)
        for target in self._affected:
            bins = self._objective.slices[target.name]
            offset, scatter, lift = (
                values.get(f"{target.name}.{kind}")
                for kind in ("x_offset", "x_scatter", "y_offset")
            )
            curve = log_y[:, bins]
            if offset is not None or scatter is not None:
                curve = _moved(target, curve, offset, scatter)
            if lift is not None:
                curve = curve * 10 ** lift[:, None] if target.scale else curve + lift[:, None]
            observed[:, bins] = curve
        return np.maximum(observed, self._objective.floor)


_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(SCATTER_NODES)
_WEIGHTS /= _WEIGHTS.sum()


def _moved(target: Target, curves: Array, offset: Array | None, scatter: Array | None) -> Array:
    x = target.position
    wanted = np.broadcast_to(x, curves.shape) if offset is None else x - offset[:, None]
    if scatter is None:
        return _interpolate(x, curves, wanted)
    wanted = wanted[..., None] + scatter[:, None, None] * _NODES
    found = _interpolate(x, curves, wanted.reshape(len(curves), -1)).reshape(wanted.shape)
    if target.scale:
        return found @ _WEIGHTS
    top = found.max(axis=-1)
    return top + np.log10(np.exp(np.log(10) * (found - top[..., None])) @ _WEIGHTS)


def _interpolate(x: Array, curves: Array, wanted: Array) -> Array:
    """Each row of `curves` at its own row of `wanted`: cubic between the x, straight beyond."""
    x, first = np.unique(x, return_index=True)
    y, step = curves[:, first], np.diff(x)
    slope = np.gradient(y, x, axis=1, edge_order=2 if len(x) > 2 else 1)
    left, right, chord = slope[:, :-1], slope[:, 1:], np.diff(y) / step
    # One polynomial before the first x, one for each interval, and one after the last x.
    terms = np.zeros((4, len(y), len(x) + 1))
    origin = np.append(0, np.arange(len(x)))
    terms[0], terms[1] = y[:, origin], slope[:, origin]
    terms[2, :, 1:-1] = (3 * chord - 2 * left - right) / step
    terms[3, :, 1:-1] = (left + right - 2 * chord) / step**2
    piece = np.searchsorted(x, wanted)
    along = wanted - x[origin][piece]
    a, b, c, d = terms.reshape(4, -1).take(piece + np.arange(len(y))[:, None] * len(origin), axis=1)
    return a + along * (b + along * (c + along * d))
