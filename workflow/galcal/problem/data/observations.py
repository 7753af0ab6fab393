"""Turn an entry of a study's `datasets` into observations."""

from collections.abc import Mapping
from typing import Any

from galcal import plugins
from galcal.errors import InputError, suggest
from galcal.problem.data.columns import obvious_columns
from galcal.problem.data.conversion import converted
from galcal.problem.data.dataset import Dataset
from galcal.problem.data.notes import with_notes
from galcal.problem.data.observed import Observation
from galcal.problem.data.slices import Slice, chosen_rows, slices_of
from galcal.problem.data.units import check_stated_h, check_units
from galcal.problem.statistics.defined import DefinedStatistic, find_definition
from galcal.problem.statistics.quantities import QUENCHED_BELOW, STATISTICS, Statistic
from galcal.tabular import read_table

__all__ = ["Observation", "load_observations"]

MAX_BYTES = 5_000_000


def load_observations(
    name: str,
    dataset: Dataset,
    defined: Mapping[str, DefinedStatistic],
    *,
    curves: bool,
    h: float | None,
) -> dict[str, Observation]:
    """An entry's data sets by name. `curves`: the model gives finished curves. `h` is its h."""
    table = chosen_rows(read_table(dataset.file, max_bytes=MAX_BYTES, lines=dataset.lines), dataset)
    stated, dataset = dataset.statistic, with_notes(dataset)
    if not stated and name in {*STATISTICS, *defined} and dataset.statistic not in (None, name):
        raise InputError(f"{dataset.file} holds `{dataset.statistic}`, not `{name}`.")
    blank = _described(name, dataset, defined, curves)
    _check_keys(dataset, blank.measured)
    check_units(dataset.units, blank.measured)
    check_stated_h(table.preamble, dataset.units, blank.measured)

    columns, are_bounds = dataset.columns, False
    if columns is None:
        columns, are_bounds = obvious_columns(table, set(map(table.position, dataset.where)))
    settled: dict[str, Any] = {"model_h": dataset.units.model_h or h}
    if are_bounds and not dataset.units.errors:
        settled["errors"] = "bounds"
    dataset = dataset.model_copy(update={"units": dataset.units.model_copy(update=settled)})

    slices = slices_of(table, columns, dataset)
    if len(slices) > 1 and dataset.covariance:
        raise InputError("a `covariance` serves one slice: choose it with `redshift`.")
    observations = {}
    for part in slices:
        own = name if len(slices) == 1 else f"{name}_{part.suffix}"
        dated = blank.model_copy(update={"name": own, **_epoch(part, blank)})
        if data := converted(part.table, columns, dataset, dated):
            observations[own] = data
    if not observations:
        raise InputError(f"{table.path} leaves 0 points. Is `x_range` in the statistic's unit?")
    return observations


def _described(
    name: str, dataset: Dataset, defined: Mapping[str, DefinedStatistic], curves: bool
) -> Observation:
    """All that the entry's slices share."""
    wanted = dataset.statistic or name
    if wanted in defined and wanted in STATISTICS:
        raise InputError(f"statistics.{wanted}: galcal has a statistic of that name; use another.")
    is_plain_curve = curves and not dataset.statistic and wanted not in {*STATISTICS, *defined}
    definition = (
        None if is_plain_curve or wanted in STATISTICS else find_definition(wanted, defined)
    )
    if not (is_plain_curve or definition or wanted in STATISTICS):
        known = [*STATISTICS, *defined, *plugins.installed("statistics")]
        raise InputError(f"statistic: '{wanted}' is unknown. {suggest(wanted, known)}")
    texts = ("label", "caveat", "x_label", "y_label", "x_unit", "y_unit")
    data = Observation(
        statistic=None if is_plain_curve else wanted,
        definition=definition,
        x=[],
        y=[],
        entry=name,
        of_curves=curves,
        flux_limit=dataset.flux_limit,
        differential=dataset.units.counts == "differential",
        quenched_below=dataset.quenched_below or QUENCHED_BELOW,
        log_x=dataset.log_x,
        nuisance=dataset.nuisance,
        **{key: getattr(dataset, key) or "" for key in texts},
    )
    by_default = "linear" if data.measured and data.measured.linear else "log"
    return data.model_copy(update={"linear": (dataset.compare or by_default) == "linear"})


def _check_keys(dataset: Dataset, statistic: Statistic | None) -> None:
    """Refuse a key that would be silently ignored."""
    kind = statistic.kind if statistic else None
    meaningless = {
        "flux_limit": dataset.flux_limit and kind in ("density", "median", "fraction", "history"),
        "z_range": dataset.z_range and kind == "history",
        "quenched_below": dataset.quenched_below and statistic != STATISTICS["quenched_fraction"],
        "covariance_of": dataset.covariance_of and not dataset.covariance,
        "x_unit": dataset.x_unit and statistic,
        "y_unit": dataset.y_unit and statistic,
        "log_x": dataset.log_x and statistic,
    }
    for key, wrong in meaningless.items():
        if wrong:
            advice = " Choose its redshifts with `x_range`." if key == "z_range" else ""
            what = f"{statistic.y.unit} against {statistic.x.unit}" if statistic else "these data"
            raise InputError(f"`{key}` does not apply to {what}.{advice}")


def _epoch(part: Slice, data: Observation) -> dict[str, Any]:
    statistic, redshift, z_range = data.measured, part.redshift, part.z_range
    if statistic and not statistic.at_one_redshift:
        redshift = None if part.is_from_table else redshift
        z_range = z_range or statistic.z_range
    elif z_range and not part.is_from_table:
        if redshift is not None:
            raise InputError("give `redshift` or `z_range`, not both.")
        redshift = round(sum(z_range) / 2, 9)
    undated = redshift is None and not (statistic and statistic.at_one_redshift)
    return {"redshift": redshift or 0.0, "z_range": z_range, "undated": undated}
