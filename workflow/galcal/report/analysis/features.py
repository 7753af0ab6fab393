"""Single numbers that papers quote about a fit."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.problem.data.observations import Observation
from galcal.report.analysis.fit import Fit

Feature = tuple[str, Callable[[Array], float]]
"""Its name, and its value for linear y at a data set's points."""


def feature_table(fit: Fit) -> pd.DataFrame:
    """All from real runs, and for the data themselves as `observed`."""
    found = [
        (name, *feature)
        for name, data in fit.setup.plan.observations.items()
        for feature in _features(fit, name, data)
    ]

    def measure(y: Array) -> Array:
        return np.array([value(y[fit.objective.slices[name]]) for name, _, value in found])

    table = pd.DataFrame([each[:2] for each in found], columns=["dataset", "quantity"])
    table["observed"] = measure(fit.objective.decode(fit.objective.observed)).round(12)
    return fit.marked(table.assign(**fit.spread(lambda row: measure(fit.table.y[row]))))


def median_redshift(bins: Array, y: Array) -> float:
    """Of a distribution that is flat within each of its `bins` (2, points)."""
    counts = y * (bins[1] - bins[0])
    if not counts.sum() > 0:
        return np.nan
    below = np.cumsum(counts)
    return float(np.interp(below[-1] / 2, np.c_[below - counts, below].ravel(), bins.T.ravel()))


def _features(fit: Fit, name: str, data: Observation) -> Iterator[Feature]:
    measured = np.flatnonzero(data.sides() == 0)
    if not data.measured or len(measured) < 2 or data.linear:
        return
    observed, floor = np.array(data.y), 10 ** fit.objective.floor[fit.objective.slices[name]]
    if data.measured.kind == "density":
        half = np.array_split(measured if data.measured.x.band else measured[::-1], 2)[0]
        side = "bright" if data.measured.x.band or "lf" in (data.statistic or "") else "upper"
        yield (
            f"error over the {side} half [dex]",
            lambda y: np.abs(np.log10(np.maximum(y, floor) / observed))[half].mean(),
        )
    elif data.measured.kind == "dndz":
        bins = data.bins()[:, measured]
        yield (
            f"median redshift within {bins.min():.2g} < z < {bins.max():.2g}",
            lambda y: median_redshift(bins, y[measured]),
        )
    elif data.measured.kind == "counts":
        for point in np.unique(measured[[0, len(measured) // 2, -1]]):
            yield (
                f"counts over the observed at {data.x[point]:.3g} {data.measured.x.unit}",
                (lambda i: lambda y: y[i] / observed[i])(point),
            )
