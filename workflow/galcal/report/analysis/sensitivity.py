"""Which parameters move which bins, according to the emulator."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import qmc, sobol_indices

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.problem.objective import Objective
from galcal.problem.space import Space
from galcal.report.analysis.fit import Fit

BASE_SAMPLES = 1024
SWEEP_STEPS = 7
LEAST_SPREAD = 1e-9
"""An output that moves less than this is constant, and has no indices."""
_SOBOL_COLUMNS = ["dataset", "x", "parameter", "first_order", "total"]


def sobol_table(
    emulator: Emulator, objective: Objective, space: Space, datasets: Sequence[str], seed: int
) -> pd.DataFrame:
    """Indices over the prior. A row with no x is for the data set's error; others, log10 y."""
    if not datasets:
        return pd.DataFrame(columns=_SOBOL_COLUMNS)
    shares = qmc.Sobol(2 * len(space), rng=seed).random(BASE_SAMPLES)
    a, b = map(space.from_quantiles, np.hsplit(shares, 2))
    mixed = (np.where(swapped, b, a) for swapped in np.eye(len(space), dtype=bool))
    curves = [emulator.mean(unit) for unit in (a, b, *mixed)]
    errors, parts = [objective.per_dataset(log_y) for log_y in curves], []
    for target in (target for target in objective.targets if target.name in datasets):
        bins = objective.slices[target.name]
        outputs = [[e[target.name], *y[:, bins].T] for e, y in zip(errors, curves, strict=True)]
        x = np.append(np.nan, target.x)
        places = target.name, x.repeat(len(space)), list(space.names) * len(x)
        columns = *places, *_indices(np.array(outputs))
        parts.append(pd.DataFrame(dict(zip(_SOBOL_COLUMNS, columns, strict=True))))
    return pd.concat(parts, ignore_index=True)


def _indices(outputs: Array) -> list[Array]:
    """First-order and total, by output and then parameter, from (2 + parameters, outputs, n)."""
    moves = np.repeat(outputs[:2].std(axis=(0, 2)) > LEAST_SPREAD, len(outputs) - 2)
    samples = {"f_A": outputs[0], "f_B": outputs[1], "f_AB": outputs[2:]}
    with np.errstate(divide="ignore", invalid="ignore"):
        found = sobol_indices(func=samples, n=BASE_SAMPLES)
    return [np.where(moves, each.ravel(), 0) for each in (found.first_order, found.total_order)]


def one_at_a_time_table(fit: Fit, datasets: Sequence[str]) -> pd.DataFrame:
    """Each parameter crosses its range while the others stay at the best fit."""
    best, parts = fit.unit(fit.best), []
    reference = fit.emulator.mean(best[None])[0]
    for position, name in enumerate(fit.space.names):
        unit = np.tile(best, (SWEEP_STEPS, 1))
        unit[:, position] = np.linspace(0, 1, SWEEP_STEPS)
        unit = np.unique(fit.space.snap(unit), axis=0)
        values = fit.space.from_unit(unit)[:, position]
        for value, log_y in zip(values, fit.emulator.mean(unit), strict=True):
            curve = {"emulated": fit.objective.decode(log_y), "change_dex": log_y - reference}
            parts.append(fit.bins(parameter=name, value=value, **curve))
    table = pd.concat(parts, ignore_index=True)
    return table[table["dataset"].isin(datasets)]
