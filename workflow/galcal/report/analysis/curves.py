"""The runs, and the best of them against the data."""

import numpy as np
import pandas as pd

from galcal.report.analysis.fit import Fit, model_columns, observed_columns


def runs_table(fit: Fit) -> pd.DataFrame:
    """A row for each parameter set. Failed ones have a reason and no objective."""
    table = fit.table
    scores = {f"error_{name}": v for name, v in fit.objective.per_dataset(fit.log_y).items()}
    status = {
        "id": table.ids,
        "role": table.roles,
        "round": table.rounds,
        "objective": fit.objective(fit.log_y),
        "confirmed": np.isin(np.arange(len(table.ids)), fit.confirmed),
    }
    failures = {"failure": table.reasons, "log": table.logs}
    own = pd.DataFrame(status | scores | failures)
    own = own.rename(columns={name: f"run_{name}" for name in fit.space.names})
    parameters = pd.DataFrame(table.values, columns=fit.space.names)
    return pd.concat([parameters, own], axis=1)[table.roles != "fiducial"]


def progress_table(fit: Fit) -> pd.DataFrame:
    rows = np.flatnonzero(fit.table.roles != "fiducial")
    scores = fit.objective(fit.log_y[rows])
    columns = {"role": fit.table.roles[rows], "objective": scores}
    best = {"best_so_far": np.fmin.accumulate(scores)}
    return pd.DataFrame({"run": np.arange(len(rows)) + 1} | columns | best)


def fit_table(fit: Fit) -> pd.DataFrame:
    """y is linear, and zero in an empty bin. Only columns named `emulated` are not real runs."""
    observations = fit.setup.plan.observations
    parts = [observed_columns(name, observations[name]) for name in fit.objective.slices]
    table = pd.concat(parts, ignore_index=True).assign(**model_columns(fit.table.y[fit.confirmed]))
    table["best_emulated"] = 10 ** fit.emulator.mean(fit.unit(fit.confirmed[:1]))[0]
    if fit.fiducial is not None:
        table["fiducial"] = fit.table.y[fit.fiducial]
        if fit.emulates_fiducial():
            mean, sigma = fit.emulator.predict(fit.unit(fit.fiducial)[None])
            table["fiducial_emulated"], table["fiducial_sigma_dex"] = 10 ** mean[0], sigma[0]
    return table
