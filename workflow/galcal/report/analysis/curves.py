"""The runs, and the best of them against the data."""

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.report.analysis.fit import Fit
from galcal.report.analysis.trust import Region
from galcal.report.observed import observed_columns

ROWS_AT_ONCE = 1000
"""Runs are scored in parts, which bounds the memory."""


def run_tables(fit: Fit) -> dict[str, pd.DataFrame]:
    """`runs` has the usual runs of the full model, and `other_runs` the cheap and repeated ones.

    A failed run has a reason and no objective.
    """
    table, runs, own = fit.table, fit.runs, slice(len(fit.runs))
    parts = np.array_split(runs.log_y, 1 + len(runs) // ROWS_AT_ONCE)
    errors = pd.concat(pd.DataFrame(fit.objective.per_dataset(part)) for part in parts)
    status = {
        "id": table.ids[own],
        "role": runs.roles,
        "round": runs.rounds,
        "objective": np.concatenate([fit.objective(part) for part in parts]),
        "confirmed": np.isin(np.arange(len(runs)), fit.confirmed),
    }
    status |= {f"error_{name}": errors[name].to_numpy() for name in errors}
    status |= {"failure": table.reasons[own], "log": table.logs[own]}

    def with_parameters(columns: dict[str, Array]) -> pd.DataFrame:
        renamed = {f"run_{k}" if k in fit.space.names else k: v for k, v in columns.items()}
        parameters = pd.DataFrame(table.values[own], columns=fit.space.names)
        return pd.concat([parameters, pd.DataFrame(renamed)], axis=1)

    kinds = {"cheap": runs.cheap, "replicate": runs.replicate}
    scores = status["objective"][runs.usual]
    progress = {"run": np.arange(len(scores)) + 1, "role": runs.roles[runs.usual]}
    progress |= {"objective": scores, "best_so_far": np.fmin.accumulate(scores)}
    return {
        "runs": with_parameters(status)[runs.usual],
        "other_runs": with_parameters(kinds | status)[~runs.usual],
        "progress": pd.DataFrame(progress),
    }


def fit_table(fit: Fit, region: Region | None) -> pd.DataFrame:
    """y is linear, and zero in an empty bin. Only columns named `emulated` are not real runs."""
    observations, objective = fit.setup.plan.observations, fit.objective
    parts = [observed_columns(name, observations[name]) for name in objective.slices]
    table = pd.concat(parts, ignore_index=True).assign(**fit.spread(lambda row: fit.table.y[row]))
    if fit.problem.systematics.parameters:
        table["best_with_nuisance"] = _with_nuisance(fit)
    emulated = fit.emulator.mean(fit.unit(fit.best)[None])[0]
    shown = region is not None or fit.setup.study.method.kind != "optimise"
    table["best_emulated"] = objective.decode(emulated) if shown else np.nan
    if fit.fiducial is not None and fit.emulates_fiducial() and shown:
        (mean,), (sigma,) = fit.emulator.predict(fit.unit(fit.fiducial)[None])
        table["fiducial_emulated"], table["fiducial_sigma_dex"] = objective.decode(mean), sigma
    return fit.marked(table)


def _with_nuisance(fit: Fit) -> Array:
    """The best run as it would be observed."""
    systematics, values = fit.problem.systematics, fit.assessment.best.nuisance
    unit = systematics.space.to_unit(np.array([list(values.values())]))
    (log_y,) = systematics.apply(fit.log_y([fit.best]), unit)
    return np.where(log_y <= fit.objective.floor, 0, fit.objective.decode(log_y))
