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


def accuracy_table(fit: Fit) -> pd.DataFrame:
    """A row for each bin of each test run, leaving out bins that both call empty."""
    parts = [fit.bins(test="", run=0, simulated=0.0, emulated=0.0, sigma_dex=0.0)[:0]]
    for test, rows, emulator in _tests(fit):
        for row, mean, sigma in zip(rows, *emulator.predict(fit.unit(rows)), strict=True):
            simulated = fit.log_y[row]
            columns = {"simulated": 10**simulated, "emulated": 10**mean, "sigma_dex": sigma}
            part = fit.bins(test=test, run=row + 1, **columns)
            parts.append(part[np.maximum(mean, simulated) > fit.objective.floor])
    return pd.concat(parts, ignore_index=True)


def accuracy_summary(table: pd.DataFrame) -> dict[str, Any]:
    summary = {}
    for test, rows in table.groupby("test", sort=False):
        miss = np.abs(np.log10(rows["emulated"] / rows["simulated"]))
        summary[str(test)] = {
            "runs": int(rows["run"].nunique()),
            "mean_error_dex": float(miss.mean()),
            "within_68": float((miss <= rows["sigma_dex"]).mean()),
            "within_95": float((miss <= 1.96 * rows["sigma_dex"]).mean()),
        }
    return summary


def _tests(fit: Fit) -> list[tuple[str, Array, Emulator]]:
    """An optimiser holds nothing out, so its last fifth is predicted from the runs before."""
    table = fit.table
    if fit.setup.study.method.kind == "emulate":
        tests = [
            (role, table.rows(role), fit.emulator) for role in ("holdout", "confirm", "verify")
        ]
        return [test for test in tests if len(test[1])]
    rows = table.rows()[-MOST_GP_RUNS:]
    if len(rows) < FEWEST_FOR_A_TEST:
        return []
    earlier, latest = np.split(rows, [len(rows) - len(rows) // 5])
    data = table.runs(fit.setup.problem(fit.variant)).take(earlier).evaluations()
    process = fit_gaussian_process(data, fit.space, fit.objective, seed=fit.setup.study.seed)
    return [("latest", latest, process)]
