"""From the rows of one slice of a table to checked points, in the units of their statistic."""

from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.data.covariance import check_is_of_log_y, read_covariance
from galcal.problem.data.dataset import MAX_REDSHIFT, Columns, Dataset
from galcal.problem.data.observed import Observation
from galcal.problem.data.points import Rows, read_rows
from galcal.problem.data.units import convert_x, convert_y
from galcal.tabular import TextTable

MAX_POINTS = 5000
_ROUNDING = 1e-9


def converted(
    table: TextTable, columns: Columns, dataset: Dataset, blank: Observation
) -> Observation | None:
    """`blank` with its points, or None if none is left."""
    statistic = blank.measured
    with np.errstate(all="ignore"):
        x, edges = _positions(table, columns, dataset, blank)
        rows = read_rows(table, columns, dataset, linear=blank.linear)
        values = convert_y(rows.values, dataset.units, statistic)
    low, high = dataset.x_range or (-np.inf, np.inf)
    keep = rows.measured & ~((x < low - _ROUNDING * abs(low)) | (x > high + _ROUNDING * abs(high)))
    if statistic and statistic.normalised and blank.z_range:
        keep &= ~((x < blank.z_range[0]) | (x > blank.z_range[1]))
    if not keep.any():
        return None
    order = np.flatnonzero(keep)[np.argsort(x[keep], kind="stable")]
    values, limit = values[:, order], rows.limit[order]
    if dataset.error_dex:
        factors = 10 ** (dataset.error_dex * np.array([[0], [-1], [1]]))
        values = values[0] * factors ** np.sign(values[0])
    if not blank.linear:
        values[1:2] = np.maximum(values[1:2], 0)
    bare = rows.bare[order] & (not dataset.error_dex and not dataset.covariance)
    bins = None if edges is None else edges[:, order]
    _check_points(table, order, x[order], bins, values, bare, blank)

    data = blank.model_copy(update=_binning(x[order], bins, limit, dataset, blank))
    exact = data.model_copy(update={"x": x[order].tolist()})
    values = values / exact.normalisation(values[0])
    data = data.model_copy(update=_bars(values, blank.linear))
    if dataset.covariance:
        data = _with_covariance(data, dataset, x, rows, order)
    return Observation.model_validate(dict(data))  # As floats, for whole numbers hash otherwise.


def _positions(
    table: TextTable, columns: Columns, dataset: Dataset, blank: Observation
) -> tuple[Array, Array | None]:
    """Each row's x, and the edges (2, rows) of its bin if the table gives them."""
    x = edges = None
    if columns.x is not None:
        x = table.measurements(columns.x)[0]  # Errors in x are not used.
        for row in np.flatnonzero(table.measurements(columns.x)[3]):
            raise table.complaint(row, columns.x, "is a limit, which x cannot be")
    if columns.x_low is not None and columns.x_high is not None:
        edges = np.array([table.numbers(columns.x_low), table.numbers(columns.x_high)])
    elif columns.x_half_width is not None:
        edges = x + table.numbers(columns.x_half_width) * np.array([[-1], [1]])
    if edges is not None:
        if dataset.bin_width:
            raise InputError("`bin_width` does not apply to a table that gives its bins' edges.")
        if blank.measured and blank.measured.kind == "counts" and not blank.differential:
            raise InputError("cumulative counts have no bins: give the flux limit as `columns.x`.")
        edges = np.sort(convert_x(edges, dataset.units, blank.measured), axis=0)
    if x is not None:
        return convert_x(x, dataset.units, blank.measured), edges
    assert edges is not None
    return edges.mean(axis=0), edges


def _check_points(
    table: TextTable,
    order: Array,
    x: Array,
    edges: Array | None,
    values: Array,
    bare: Array,
    blank: Observation,
) -> None:
    if len(x) > MAX_POINTS:
        raise InputError(
            f"{table.path} leaves {len(x)} points; a data set needs 1 to {MAX_POINTS}."
        )
    kind, y, signed = blank.measured.kind if blank.measured else None, values[0], blank.linear
    if blank.measured and blank.measured.normalised and len(x) < 2:
        raise InputError(f"{table.path} leaves one point, which any model fits once normalised.")
    low, high = (x - 1, x + 1) if edges is None else edges
    problems = {
        "x is NaN or missing, or does not fit its `units`": ~np.isfinite([x, low, high]).all(0),
        "x is outside its bin, or the bin has no width": (
            (x < low) | (x > high) | ((low == high) & (edges is not None and kind != "history"))
        ),
        "x is not above zero, as `log_x` needs": (x <= 0) & blank.log_x,
        "x is not a redshift": ((x < 0) | (x > MAX_REDSHIFT)) & (kind in ("dndz", "history")),
        "y is NaN or missing; to leave such rows out, say `missing: [blank]`": np.isnan(y),
        "y is negative; declare `units: {y: log}` if the column is a logarithm, or else "
        "`compare: linear`": (y < 0) & (not signed or kind not in (None, "median")),
        "y is out of range; is the column really a logarithm?": np.isinf(y)
        | (y == 0) & (not signed),
        "a fraction is above 1; for per cent, declare `units: {y_scale: 0.01}`": (
            (y > 1 + _ROUNDING) & (kind == "fraction")
        ),
        "the error is zero, NaN or missing; if such rows are limits, say "
        "`zero_error: upper_limit`, or else `zero_error: exact`": bare,
        "the error is NaN, missing or infinite": ~np.isfinite(values).all(axis=0),
        "duplicate x; if the file holds several tables, choose one with `where` or `lines`, or "
        "name `columns.redshift`": np.append(False, np.diff(x) == 0)
        & (kind not in ("median", "history")),
    }
    for cause, wrong in problems.items():
        if wrong.any():
            first, *more = np.sort(np.array(table.lines)[order][wrong]).tolist()
            others = f" Likewise line{'s' * (len(more) > 1)} {', '.join(map(str, more[:5]))}"
            others += ", ..." if len(more) > 5 else "."
            raise InputError(f"{table.path}, line {first}: {cause}.{others if more else ''}")


def _binning(
    x: Array, edges: Array | None, limit: Array, dataset: Dataset, blank: Observation
) -> dict[str, Any]:
    statistic = blank.measured
    widest = statistic.widest_bin if statistic and edges is None else 0.0
    is_scattered = len(x) < 2 or (statistic and statistic.kind == "median")
    width = widest if is_scattered else min(float(np.median(np.diff(x))), widest)
    return {
        "x": _rounded(x),
        "bin_width": dataset.bin_width or (width if blank.definition else round(width, 9)),
        "x_edges": None if edges is None else list(zip(*map(_rounded, edges), strict=True)),
        "limit": limit.tolist() if limit.any() else None,
    }


def _bars(values: Array, linear: bool) -> dict[str, list[float]]:
    if len(values) == 1:
        return {"y": _rounded(values[0])}
    low = values[1] if linear else np.maximum(values[1], 0)
    return {"y": _rounded(values[0]), "low": _rounded(low), "high": _rounded(values[2])}


def _with_covariance(
    data: Observation, dataset: Dataset, x: Array, rows: Rows, order: Array
) -> Observation:
    if data.limit:
        raise InputError("a `covariance` cannot describe limits: leave them out with `x_range`.")
    matrix = read_covariance(dataset, x, rows.measured, order)
    given = 10 ** rows.values[0, order] if dataset.units.y == "log" else rows.values[0, order]
    if dataset.covariance_of != "y":
        if data.linear:
            raise InputError("data that are compared linearly need `covariance_of: y`.")
        if dataset.covariance_of is None:
            check_is_of_log_y(dataset, matrix, given)
        return data.model_copy(update={"covariance": matrix.tolist()})
    y, largest = np.array(data.y), np.abs(given).argmax()
    matrix = matrix * (y[largest] / given[largest] if given[largest] else 1) ** 2
    if data.low is None:
        bars = y + np.sqrt(np.diag(matrix)) * np.array([[0], [-1], [1]])
        data = data.model_copy(update=_bars(bars, data.linear))
    unit = np.full(len(y), data.scale) if data.scale else np.log(10) * y
    return data.model_copy(update={"covariance": (matrix / np.outer(unit, unit)).tolist()})


def _rounded(values: Array) -> list[float]:
    """Twelve digits, so that the same points in other units are the same data set."""
    return [float(f"{value:.12g}") for value in values]
