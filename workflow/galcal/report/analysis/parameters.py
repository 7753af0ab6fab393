"""The table of parameters."""

import numpy as np
import pandas as pd

from galcal.problem.symbols import unit_of
from galcal.report.analysis.fit import Fit

_PERCENTILES = {"p2.5": 2.5, "p16": 16, "median": 50, "p84": 84, "p97.5": 97.5}


def parameter_table(fit: Fit) -> pd.DataFrame:
    """Percentiles come from the emulated posterior, and all other values from real runs."""
    space, models = fit.space, fit.table.values[fit.confirmed]
    draws = space.from_unit(fit.chains.draws)
    table = pd.DataFrame({"parameter": space.names, "unit": map(unit_of, space.names)})
    table = table.assign(low=space.low, high=space.high, best=models[0])
    for column, percentile in _PERCENTILES.items():
        table[column] = np.percentile(draws, percentile, axis=0)
    table = table.assign(confirmed_low=models.min(axis=0), confirmed_high=models.max(axis=0))
    if fit.fiducial is not None:
        standard = fit.table.values[fit.fiducial]
        nearest = np.linalg.norm((models - standard) / (space.high - space.low), axis=1).argmin()
        table = table.assign(fiducial=standard, nearest_fiducial=models[nearest])
    table["at_bound"] = _pressed(fit)
    return table


def _pressed(fit: Fit) -> list[str]:
    """A bound's tenth of the range holds 30% of the posterior, or 15% and the best fit too."""
    best, flags = fit.unit(fit.confirmed[0]), np.full(len(fit.space), "", object)
    for flag, bound in (("lower", 0), ("upper", 1)):
        share = (np.abs(fit.chains.draws - bound) < 0.1).mean(axis=0)
        flags[(share > 0.3) | ((share > 0.15) & (np.abs(best - bound) < 0.02))] = flag
    return list(flags)
