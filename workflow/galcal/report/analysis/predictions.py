"""What the confirmed models predict for data that they were not fitted to."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from galcal.errors import ModelFailure
from galcal.problem.statistics.observables import Snapshots
from galcal.problem.statistics.quantities import STATISTICS
from galcal.report.analysis.fit import Fit, model_columns, observed_columns


def stored_models(fit: Fit, rows: Iterable[int]) -> list[Snapshots | None]:
    """Each row's tables at all snapshots, or None where it was imported or has failed since."""
    setup, models = fit.setup, []
    wanted = dict.fromkeys(setup.all_snapshots, setup.full.follow_up_tables)
    for row in rows:
        needs = setup.full.needs(int(fit.table.replicates[row]), follow_up=True)
        state = setup.store.progress(fit.table.ids[row], setup.all_snapshots, needs)
        whole = not (state.failed or state.missing)
        models.append(setup.store.read(state.finished, needs, wanted)[0] if whole else None)
    return list(models)


def comparison_table(fit: Fit, models: list[Snapshots | None]) -> pd.DataFrame:
    """A model column is NaN where the simulator does not give the statistic."""
    setup, parts = fit.setup, []
    fiducial = [None] if fit.fiducial is None else stored_models(fit, [fit.fiducial])
    for name, data in setup.plan.comparisons.items():
        measure = setup.full.measure(data, setup.all_snapshots)
        y = np.full((len(models) + 1, len(data.x)), np.nan)
        if setup.full.gives_curves or data.tables().keys() <= setup.full.follow_up_tables:
            for row, model in enumerate(models + fiducial):
                try:
                    y[row] = measure(model)[0] if model else np.nan
                except ModelFailure as absent:
                    print(f"comparisons.{name}: {absent}")
        if data.statistic and STATISTICS[data.statistic].kind == "median":
            y[y == 0] = np.nan  # No galaxies, no median.
        parts.append(observed_columns(name, data).assign(**model_columns(y[:-1]), fiducial=y[-1]))
    return pd.concat(parts, ignore_index=True)
