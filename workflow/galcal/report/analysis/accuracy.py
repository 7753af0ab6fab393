"""The emulator against runs that it did not train on."""

from typing import Any

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.gaussian_process import fit_gaussian_process
from galcal.methods.emulator.recipes import MOST_GP_RUNS
from galcal.report.analysis.fit import Fit

FEWEST_FOR_A_TEST = 10
MOST_IN_A_TEST = 200
"""These give the mean error to a few per cent, and a table that can still be opened."""


def accuracy_table(fit: Fit) -> pd.DataFrame:
    """A row for each bin of each test run, leaving out bins that both call empty.

    `run` counts the rows of runs.csv from 1.
    """
    decode, numbers = fit.objective.decode, np.cumsum(fit.runs.usual)
    parts = [fit.bins(test="", run=0, simulated=0.0, emulated=0.0, miss_dex=0.0, sigma_dex=0.0)[:0]]
    for test, rows, emulator in _tests(fit):
        for row, mean, sigma in zip(rows, *emulator.predict(fit.unit(rows)), strict=True):
            real = fit.runs.log_y[row]
            curves = {"simulated": decode(real), "emulated": decode(mean)}
            errors = {"miss_dex": mean - real, "sigma_dex": sigma}
            part = fit.bins(test=test, run=numbers[row], **curves, **errors)
            parts.append(part[np.maximum(mean, real) > fit.objective.floor])
    return pd.concat(parts, ignore_index=True)


def accuracy_summary(table: pd.DataFrame) -> dict[str, Any]:
    summary = {}
    for test, rows in table.groupby("test", sort=False):
        miss = rows["miss_dex"].abs()
        summary[str(test)] = {
            "runs": int(rows["run"].nunique()),
            "mean_error_dex": float(miss.mean()),
            "within_68": float((miss <= rows["sigma_dex"]).mean()),
            "within_95": float((miss <= 1.96 * rows["sigma_dex"]).mean()),
        }
    return summary


def _tests(fit: Fit) -> list[tuple[str, Array, Emulator]]:
    """An optimiser holds nothing out, so its last fifth is predicted from the runs before."""
    runs = fit.runs
    usual = runs.usual & runs.finished
    if fit.setup.study.method.kind == "emulate":
        unseen = {
            role: np.flatnonzero(usual & ~fit.seen & runs.has_role(role))[:MOST_IN_A_TEST]
            for role in ("holdout", "confirm", "verify")
        }
        return [(role, rows, fit.emulator) for role, rows in unseen.items() if len(rows)]
    rows = np.flatnonzero(usual)[-MOST_GP_RUNS:]
    if len(rows) < FEWEST_FOR_A_TEST:
        return []
    earlier, latest = np.split(rows, [len(rows) - len(rows) // 5])
    data = runs.take(earlier).evaluations()
    process = fit_gaussian_process(data, fit.space, fit.objective, seed=fit.setup.study.seed)
    return [("latest", latest, process)]
