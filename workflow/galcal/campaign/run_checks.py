"""What can only be found wrong with a study once it has runs. None of them is lost."""

import numpy as np

from galcal.campaign.setup import Setup
from galcal.campaign.table import RunTable
from galcal.errors import InputError, located
from galcal.problem.statistics.observables import check_distance

FEWEST_USABLE = 2
MOST_COMPARED = 1000
"""Runs that are enough to judge by."""


def check_runs(setup: Setup, variant: str, table: RunTable) -> None:
    rows, failed = table.rows(), np.flatnonzero((table.reasons != "") & ~table.cheap)
    if len(failed) > len(rows) + len(table.rows("fiducial")):
        log = f" (see {setup.results / table.logs[failed[0]]})" if table.logs[failed[0]] else ""
        raise InputError(
            f"Most runs fail: {len(failed)} of {len(failed) + len(rows)}. The first reason is: "
            f"{table.reasons[failed[0]]}{log}. `galcal status` lists them all. Mend the model, "
            "or narrow the ranges; `galcal retry` reopens failed runs."
        )
    if len(rows) < FEWEST_USABLE:
        raise InputError(f"only {len(rows)} runs can be used. Raise method.runs.")
    y = table.y[rows[:: 1 + len(rows) // MOST_COMPARED]]
    if (y == y[0]).all() and y.any():
        raise InputError(
            f"The output does not depend on the parameters: all {len(rows)} runs give the same "
            "curves. Does the model read them, under the names that the study uses?"
        )
    for name, bins in setup.problem(variant).objective.slices.items():
        data = setup.plan.observations[name]
        if not setup.study.datasets[data.entry].allow_distant:
            with located(f"datasets.{data.entry}"):
                check_distance(data, y[:, bins])
