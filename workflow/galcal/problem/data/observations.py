"""Turn a declared data set into points, in the units of its statistic."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, suggest
from galcal.problem.data.dataset import Columns, Dataset
from galcal.problem.data.units import check_units, convert_x, convert_y
from galcal.problem.statistics.defined import DefinedStatistic
from galcal.problem.statistics.quantities import STATISTICS, Statistic
from galcal.problem.statistics.tables import TABLES, Table
from galcal.settings import Settings
from galcal.tabular import TextTable, read_table

MAX_BYTES = 5_000_000
MAX_POINTS = 5000


class Observation(Settings):
    """Points in ascending x, with y linear and above zero, and what they were selected by."""

    statistic: str | None
    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
    covariance: list[list[float]] | None = None
    bin_width: float = 0.0
    redshift: float = 0.0
    flux_limit: float | None = None
    z_range: tuple[float, float] | None = None
    differential: bool = False
    label: str = ""
    caveat: str = ""
    entry: str = ""
    """Its key in the study file, which may stand for several redshift slices."""

    def tables(self) -> dict[str, Table]:
        """The histogram, by name, that a model with a catalogue must store for it."""
        name = STATISTICS[self.statistic].table if self.statistic else None
        return {name: TABLES[name]} if name else {}

    def needed_redshifts(self) -> list[float]:
        """Snapshots that would serve it, for a study that lists none."""
        return [self.redshift]

    def fitted_content(self) -> dict[str, Any]:
        """All that can change a fit. Defaults are left out, so that later versions can add keys."""
        return self.model_dump(exclude={"label", "caveat", "entry"}, exclude_defaults=True)

    def as_read(self) -> dict[str, list[Any]]:
        """What `galcal check --json` prints."""
        none = [None] * len(self.x)
        bars = {"y_low": self.low or none, "y_high": self.high or none}
        return {"x": self.x, "y": self.y, **bars, "upper_limit": [False] * len(self.x)}

    def sigma(self) -> Array | None:
        """Errors in dex: the mean of the two sides, or the upper alone where the bar reaches 0."""
        if self.low is None or self.high is None:
            return None
        y, low, high = np.array(self.y), np.array(self.low), np.array(self.high)
        up = np.log10(high / y)
        return np.where(low > 0, (up + np.log10(y / np.where(low > 0, low, y))) / 2, up)


def load_observations(
    name: str,
    dataset: Dataset,
    defined: Mapping[str, DefinedStatistic],
    *,
    curves: bool,
    h: float | None,
) -> dict[str, Observation]:
    """An entry's data sets by name. `curves`: the model gives finished curves. `h` is its h."""
    statistic: str | None = dataset.statistic or name
    if statistic not in STATISTICS:
        if not curves or dataset.statistic:
            raise InputError(
                f"statistic: '{statistic}' is unknown. {suggest(str(statistic), STATISTICS)}"
            )
        statistic = None
    return {name: load_observation(dataset, statistic).model_copy(update={"entry": name})}


def load_observation(dataset: Dataset, statistic_name: str | None) -> Observation:
    statistic = STATISTICS[statistic_name] if statistic_name else None
    check_units(dataset.units, statistic)
    table = _chosen_rows(read_table(dataset.file, max_bytes=MAX_BYTES), dataset)
    columns = dataset.columns or _obvious_columns(table)
    with np.errstate(all="ignore"):
        x = convert_x(table.numbers(columns.x), dataset.units, statistic)
        given = table.numbers(columns.y)
        ends = _error_bars(table, columns, given, dataset.units.errors == "bounds")
        values = convert_y(np.array([given, *ends]), dataset.units, statistic)

    if dataset.error_dex:
        values = values[0] * 10 ** (dataset.error_dex * np.array([[0], [-1], [1]]))
    z_range = dataset.z_range or (statistic.z_range if statistic else None)
    padding = (given == 0) & ((dataset.units.y == "linear") | (table.numbers(columns.x) == 0))
    low, high = dataset.x_range or (-np.inf, np.inf)
    keep = ~(padding | (x < low - 1e-9 * abs(low)) | (x > high + 1e-9 * abs(high)))
    if statistic and statistic.normalised and z_range:
        keep &= ~((x < z_range[0]) | (x > z_range[1]))
    order = np.flatnonzero(keep)[np.argsort(x[keep], kind="stable")]
    x, values = x[order], values[:, order]
    _check_points(table.path, np.array(table.lines)[order], x, values, statistic)

    spacing = float(np.median(np.diff(x))) if len(x) > 1 else np.inf
    if statistic and statistic.normalised:
        values = values / (values[0].sum() * min(spacing, 1.0))
    widest = statistic.widest_bin if statistic else 0.0
    scattered = statistic is not None and statistic.kind == "median"
    notes = _notes(dataset.file)
    return Observation(
        statistic=statistic_name,
        x=_rounded(x),
        y=_rounded(values[0]),
        low=_rounded(np.maximum(values[1], 0)) if len(values) > 1 else None,
        high=_rounded(values[2]) if len(values) > 1 else None,
        covariance=_covariance(dataset.covariance, len(x)) if dataset.covariance else None,
        bin_width=dataset.bin_width or round(widest if scattered else min(spacing, widest), 9),
        redshift=dataset.redshift,
        flux_limit=dataset.flux_limit,
        z_range=z_range,
        differential=dataset.units.counts == "differential",
        label=dataset.label or notes.get("label", dataset.file.stem),
        caveat=dataset.caveat or notes.get("caveat", ""),
    )


def _rounded(values: Array) -> list[float]:
    """Twelve digits, so that the same points in other units are the same data set."""
    return [float(f"{value:.12g}") for value in values]


def _chosen_rows(table: TextTable, dataset: Dataset) -> TextTable:
    if dataset.lines:
        lines = np.array(table.lines)
        table = table.select((lines >= dataset.lines[0]) & (lines <= dataset.lines[1]))
    for column, value in dataset.where.items():
        if table.rows and isinstance(value, str):
            table = table.select(np.char.lower(table.text(column)) == value.lower())
        elif table.rows:
            table = table.select(np.isclose(table.numbers(column), value, atol=0))
    if not table.rows:
        raise InputError(f"{table.path}: `lines` and `where` leave no rows.")
    return table


def _obvious_columns(table: TextTable) -> Columns:
    if table.has("x") and table.has("y"):
        names = [name for name in Columns.model_fields if table.has(name)]
        error = next(filter(table.has, ("err", "yerr", "y_err", "sigma")), None)
        return Columns.model_validate({"error": error} | {name: name for name in names})
    third = table.header[-1] if table.header else "error"
    if table.width == 2 or (table.width == 3 and re.search("err|sig", third, re.IGNORECASE)):
        return Columns.model_validate(dict(zip(("x", "y", "error"), range(1, table.width + 1))))  # noqa: B905
    found = ", ".join(table.header) if table.header else f"{table.width} unnamed ones"
    raise InputError(
        f"{table.path}: say which columns to use, as in `columns: {{x: 1, y: 2, error: 3}}`. "
        f"It has {found}."
    )


def _error_bars(table: TextTable, columns: Columns, y: Array, bounds: bool) -> list[Array]:
    down, up = columns.error_down or columns.error, columns.error_up or columns.error
    if down is None and up is None:
        return []
    if down is None or up is None:
        raise InputError("columns: give both `error_down` and `error_up`, or `error`.")
    if bounds:
        return [np.minimum(table.numbers(down), y), np.maximum(table.numbers(up), y)]
    return [y - np.abs(table.numbers(down)), y + np.abs(table.numbers(up))]


def _check_points(
    path: Path, lines: Array, x: Array, values: Array, statistic: Statistic | None
) -> None:
    if not 0 < len(x) <= MAX_POINTS:
        raise InputError(f"{path} leaves {len(x)} points; a data set needs 1 to {MAX_POINTS}.")
    may_repeat = statistic is not None and statistic.kind == "median"
    problems = {
        "x is NaN or missing, or does not fit its `units`": ~np.isfinite(x),
        "y is NaN or missing; remove the row or leave it out with `x_range`": np.isnan(values[0]),
        "y is negative; if the column is a logarithm, declare `units: {y: log}`": values[0] < 0,
        "y is out of range; is the column really a logarithm?": np.isin(values[0], (0, np.inf)),
        "the error is NaN or missing": ~np.isfinite(values).all(axis=0),
        "duplicate x; if the file holds several tables, choose one with `where` or `lines`": (
            np.append(False, np.diff(x) == 0) & (not may_repeat)
        ),
    }
    for cause, wrong in problems.items():
        if wrong.any():
            raise InputError(f"{path}, line {lines[wrong].min()}: {cause}.")


def _notes(path: Path) -> dict[str, str]:
    head = path.read_text(encoding="utf-8-sig", errors="replace")[:5000]
    found = re.findall(r'^"?# *(label|caveat): *(.+?)[",;\s]*$', head, re.MULTILINE | re.IGNORECASE)
    return {key.lower(): text for key, text in found}


def _covariance(path: Path, size: int) -> list[list[float]]:
    table = read_table(path)
    matrix = np.array([table.numbers(column + 1) for column in range(table.width)])
    if matrix.shape != (size, size):
        raise InputError(f"{path} is {matrix.shape[1]} by {matrix.shape[0]}, for {size} points.")
    if not np.allclose(matrix, matrix.T) or np.linalg.eigvalsh(matrix).min() <= 0:
        raise InputError(f"{path} is not a symmetric, positive definite matrix.")
    return [list(row) for row in matrix.tolist()]
