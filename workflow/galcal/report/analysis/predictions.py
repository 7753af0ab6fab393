"""What the confirmed models predict for data that they were not fitted to."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from galcal.errors import ModelFailure
from galcal.problem.statistics.observables import Binned, Snapshots
from galcal.problem.statistics.quantities import STATISTICS
from galcal.report.analysis.fit import Fit, model_columns, observed_columns
from galcal.store.reading import read_snapshots


def stored_models(fit: Fit, rows: Iterable[int]) -> list[Snapshots | None]:
    """Each row's tables at all snapshots, or None where it was imported or has failed since."""
    setup, models = fit.setup, []
    needs = setup.needs(follow_up=True)
    wanted = dict.fromkeys(setup.all_snapshots, setup.follow_up_tables)
    for point in fit.table.ids[list(rows)]:
        state = setup.store.progress(point, setup.all_snapshots, needs)
        whole = not (state.failed or state.missing)
        models.append(read_snapshots(setup.store, state.finished, needs, wanted) if whole else None)
    return list(models)


def comparison_table(fit: Fit, models: list[Snapshots | None]) -> pd.DataFrame:
    """A model column is NaN where the simulator does not give the statistic."""
    setup, parts = fit.setup, []
    fiducial = [None] if fit.fiducial is None else stored_models(fit, [fit.fiducial])
    for name in setup.study.comparisons:
        data = setup.plan.comparisons[name]
        measure = setup.measure(name, data, setup.all_snapshots)
        y = np.full((len(models) + 1, len(data.x)), np.nan)
        if not isinstance(measure, Binned) or measure.table in setup.follow_up_tables:
            for row, model in enumerate(models + fiducial):
                try:
                    y[row] = measure(model)[0] if model else np.nan
                except ModelFailure as absent:
                    print(f"comparisons.{name}: {absent}")
        if data.statistic and STATISTICS[data.statistic].kind == "median":
            y[y == 0] = np.nan  # No galaxies, no median.
        parts.append(observed_columns(name, data).assign(**model_columns(y[:-1]), fiducial=y[-1]))
    return pd.concat(parts, ignore_index=True)
