"""Which parameters move which bins, according to the emulator."""

import numpy as np
import pandas as pd
from SALib.analyze import sobol as sobol_analysis
from SALib.sample import sobol as sobol_design

from galcal.methods.emulator.base import Emulator
from galcal.problem.objective import Objective
from galcal.report.analysis.fit import Fit

BASE_SAMPLES = 1024
SWEEP_STEPS = 7


def sobol_table(
    emulator: Emulator, objective: Objective, names: tuple[str, ...], seed: int
) -> pd.DataFrame:
    """Indices over the whole box. A row with no x is for the data set's error; others, log10 y."""
    problem = {"num_vars": len(names), "names": list(names), "bounds": [[0, 1]] * len(names)}
    log_y = emulator.mean(
        sobol_design.sample(problem, BASE_SAMPLES, calc_second_order=False, seed=seed)
    )
    errors, parts = objective.per_dataset(log_y), []
    for target in objective.targets:
        outputs = [errors[target.name], *log_y[:, objective.slices[target.name]].T]
        for x, output in zip([np.nan, *target.x], outputs, strict=True):
            first = total = np.zeros(len(names))
            if output.std() > 1e-12:
                a, b, ab, _ = sobol_analysis.separate_output_values(
                    (output - output.mean()) / output.std(), len(names), BASE_SAMPLES, False
                )
                first, total = (
                    np.array([np.squeeze(index(a, column, b)) for column in ab.T])
                    for index in (sobol_analysis.first_order, sobol_analysis.total_order)
                )
            indices = {"parameter": names, "first_order": first, "total": total}
            parts.append(pd.DataFrame({"dataset": target.name, "x": x} | indices))
    return pd.concat(parts, ignore_index=True)


def one_at_a_time_table(fit: Fit) -> pd.DataFrame:
    """Each parameter crosses its range while the others stay at the best fit."""
    best, parts = fit.unit(fit.confirmed[0]), []
    reference = fit.emulator.mean(best[None])[0]
    for position, name in enumerate(fit.space.names):
        unit = np.tile(best, (SWEEP_STEPS, 1))
        unit[:, position] = np.linspace(0, 1, SWEEP_STEPS)
        values = fit.space.from_unit(unit)[:, position]
        for value, log_y in zip(values, fit.emulator.mean(unit), strict=True):
            curve = {"emulated": 10**log_y, "change_dex": log_y - reference}
            parts.append(fit.bins(parameter=name, value=value, **curve))
    return pd.concat(parts, ignore_index=True)
