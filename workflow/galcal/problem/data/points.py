"""Each row's y, error bar and limit in the table's own units, and the slips that they betray."""

import re
from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.data.dataset import Column, Columns, Dataset
from galcal.tabular import TextTable
from galcal.tabular.cells import NOT_MEASURED, is_missing

_NINES = re.compile(r"9+(\.9+)?")
_SIDES = {"upper_limit": 1, "lower_limit": -1}
_SIGNS = {"<": 1, "<=": 1, "≤": 1, ">": -1, ">=": -1, "≥": -1}
_TRUE, _FALSE = {"1", "1.0", "true", "t", "yes", "y"}, {"0", "0.0", "false", "f", "no", "n", "="}
_FEWEST_FOR_A_PATTERN = 2
_BRACKETED_SHARE = {"log": 0.75, "linear": 1.0}
"""Of rows whose errors bracket y, which betrays bounds. Wide linear bars often do so by chance."""
_APART = 1.01
"""A mark lies further than this from any real value: over a dex, for log y."""
_ABSURD_ERROR = 20
"""Errors this many times y, in most rows, are in another unit than y."""


@dataclass(frozen=True)
class Rows:
    """One entry for each row of a table."""

    values: Array
    """(1 or 3, rows): y, and the ends of its bar."""
    limit: Array
    measured: Array
    """False for padding."""
    bare: Array
    """True where the error is zero or absent, while other rows have one."""


def read_rows(table: TextTable, columns: Columns, dataset: Dataset, *, linear: bool) -> Rows:
    y, down, up, limit = table.measurements(columns.y)
    in_cells = not np.isnan(up).all()
    if error_columns := _error_columns(columns):
        if in_cells:
            raise InputError(f"columns: {columns.y!r} holds its own errors, so name no others.")
        down, up = (_errors(table, column) for column in error_columns)
    for key, side in _SIDES.items():
        if (column := getattr(columns, key)) is not None:
            flags = _flags(table, column, side)
            limit = np.where(flags != 0, flags, limit)
    measured = ~_padding(table, columns, dataset, y, up, linear) | (limit != 0)
    if not (in_cells or error_columns):
        return Rows(y[None], limit.astype(int), measured, np.zeros(len(y), dtype=bool))

    if dataset.units.errors == "bounds" and not in_cells:
        _check_bounds(table, y[measured], down[measured], up[measured])
        down, up = np.minimum(down, y), np.maximum(up, y)
    else:
        if dataset.units.errors is None and not in_cells:
            _check_offsets(table, y[measured], down[measured], up[measured], dataset, linear)
        down, up = y - _lengths(down, measured), y + _lengths(up, measured)
    bare = np.isnan(down) & np.isnan(up) | (down == up)
    if side := _SIDES.get(dataset.zero_error or "", 0):
        limit = np.where(bare & (limit == 0), side, limit)
    explained = (limit != 0) | (bare & (dataset.zero_error == "exact"))
    ends = np.where(explained & ~(np.isfinite(up) & ~np.isnan(down)), y, [down, up])
    unexplained = bare & ~explained & ~(down == up)[measured].all()
    return Rows(np.array([y, *ends]), limit.astype(int), measured, unexplained)


def _error_columns(columns: Columns) -> tuple[Column, Column] | None:
    down, up = (
        c if c is not None else columns.error for c in (columns.error_down, columns.error_up)
    )
    return None if down is None or up is None else (down, up)


def _errors(table: TextTable, column: Column) -> Array:
    """A lower error of inf dex is a bar that reaches zero."""
    values, own_error, _, limit = table.measurements(column)
    for row in np.flatnonzero(~np.isnan(own_error) | (limit != 0)):
        raise table.complaint(row, column, "is not an error")
    return np.asarray(values)


def _lengths(errors: Array, measured: Array) -> Array:
    """A column may be signed throughout. A negative among positive errors, as -1, marks none."""
    is_mark = (errors < 0) & np.isfinite(errors) & (errors[measured] > 0).any()
    return np.where(is_mark, np.nan, np.abs(errors))


def _flags(table: TextTable, column: Column, side: int) -> Array:
    flags = []
    for row, text in enumerate(text.strip("$").lower() for text in table.text(column)):
        if not (text in _TRUE | _FALSE | _SIGNS.keys() or is_missing(text)):
            raise table.complaint(row, column, "is neither true (1) nor false (0)")
        flags.append(_SIGNS.get(text, side * (text in _TRUE)))
    return np.array(flags)


def _padding(
    table: TextTable, columns: Columns, dataset: Dataset, y: Array, error: Array, linear: bool
) -> Array:
    """Rows that hold no measurement. A value that may be either is refused."""
    is_log, x = dataset.units.y == "log", table.measurements(columns.x or columns.x_low or 1)[0]
    padding = np.array([bool(NOT_MEASURED.fullmatch(text)) for text in table.text(columns.y)])
    padding |= (y == 0) & (not is_log and not linear)
    if is_log:
        padding |= (y == -np.inf) | ((y == 0) & (x == 0) & ~(error > 0))
    if dataset.missing is not None:
        stated = [value for value in dataset.missing if value != "blank"]
        return padding | np.isin(y, stated) | (np.isnan(y) & ("blank" in dataset.missing))
    nines = np.array([bool(_NINES.fullmatch(f"{abs(value):.10g}")) for value in y])
    if is_log:
        padding |= (np.abs(y) >= 99) & (nines | (y < 0))
        padding |= (y == 0) & (error == 0) & (error > 0).any()
    elif not linear:
        padding |= nines & (y <= -99)
    _, which, counts = np.unique(y, return_inverse=True, return_counts=True)
    repeated = counts[which] > 1
    marks = nines & ((y < 0) | repeated & (y >= 99))
    if is_log:
        marks |= (y == 0) | repeated & (y == np.round(y))
    _refuse_outlying(table, columns.y, np.where(padding, np.nan, y), marks & ~(error > 0))
    return padding


def _refuse_outlying(table: TextTable, column: Column, y: Array, marks: Array) -> None:
    """Refuse a round value that lies much further from the others than they do from each other."""
    others = np.sort(y[np.isfinite(y) & ~marks])
    for row in np.flatnonzero(marks & np.isfinite(y)) if len(others) > 1 else ():
        if np.abs(others - y[row]).min() >= max(2 * np.median(np.diff(others)), _APART):
            advice = f"Say `missing: [{y[row]:g}]` if it is, or `missing: []`"
            raise table.complaint(row, column, f"looks like padding. {advice}")


def _check_bounds(table: TextTable, y: Array, down: Array, up: Array) -> None:
    if 2 * np.sum((up < y) | (down > y)) > len(y):
        raise InputError(
            f"{table.path}: in most rows y is not between the lower and upper error, so they are "
            "not the ends of its bar. Remove `units.errors: bounds` if they are lengths."
        )


def _check_offsets(
    table: TextTable, y: Array, down: Array, up: Array, dataset: Dataset, linear: bool
) -> None:
    whole = np.isfinite([y, up]).all(axis=0) & ~np.isnan(down)
    y, down, up = y[whole], down[whole], up[whole]
    if len(y) < _FEWEST_FOR_A_PATTERN:
        return
    between = (np.minimum(down, up) <= y) & (y <= np.maximum(down, up)) & (down != up)
    if between.mean() >= _BRACKETED_SHARE[dataset.units.y]:
        raise InputError(
            f"{table.path}: y lies between its two errors in most rows, as between the ends of a "
            "bar. Declare `units: {errors: bounds}`, or `errors: offsets` if they are lengths."
        )
    is_plain = dataset.units.y == "linear" and not linear and (y > 0).all()
    if is_plain and np.median(np.abs(up) / y) > _ABSURD_ERROR:
        raise InputError(
            f"{table.path}: most errors are over {_ABSURD_ERROR} times y. They must be in y's own "
            "unit, not dex or per cent. If they are, declare `units: {errors: offsets}`."
        )
