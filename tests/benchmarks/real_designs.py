"""The default emulator against the usual one, on real runs of Galacticus and CAMELS.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.real_designs

It prints the tables of docs/emulators.md in about two minutes, and needs ../shared/designs.
"""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from galcal.methods.emulator.gaussian_process import fit_gaussian_process
from galcal.methods.emulator.training import take
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space
from tests.shared_files import SHARED

HALF_A_GALAXY = np.log10(0.5 / 15509)
FLOORS = {
    "galacticus": -7.0,
    "camels-tng": HALF_A_GALAXY,
    "camels-tng-high-fidelity": HALF_A_GALAXY,
}
FEW, MANY = 64, 128


def read_design(name):
    """The runs, their space, and an objective that observes the median of the first few."""
    ranges, values, curves = (
        pd.read_csv(SHARED / "designs" / name / f"{table}.csv", index_col=0)
        for table in ("ranges", "parameters", "smf")
    )
    low, high, scale = (ranges[column].to_numpy() for column in ("low", "high", "scale"))
    space = Space(tuple(ranges.index), low, high, scale == "log")
    unit = space.to_unit(values[ranges.index].to_numpy()).clip(0, 1)
    log_y = curves.fillna(FLOORS[name]).to_numpy()
    x = curves.columns.to_numpy(float)
    target = Target("smf", x, np.median(log_y[:FEW], axis=0), np.full(len(x), FLOORS[name]))
    return Evaluations(unit, log_y, 0 * log_y, unit[:0]), space, Objective((target,), 1)


def usual_emulator(data, unit):
    """A Matern process for each bin, with a length scale for each parameter and fitted noise."""
    lengths = Matern(np.ones(unit.shape[1]), (1e-2, 1e3), nu=2.5)
    kernel = ConstantKernel() * lengths + WhiteKernel(1e-2, (1e-8, 1))
    process = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=2, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        return np.transpose([process.fit(data.unit, y).predict(unit) for y in data.log_y.T])


def compare(name):
    """Both learn from the first runs, and are judged on the same later ones."""
    data, space, objective = read_design(name)
    test = take(data, slice(MANY, None))
    filled = test.log_y > objective.floor
    for runs in (FEW, MANY):
        first = take(data, slice(runs))
        usual = np.maximum(usual_emulator(first, test.unit), objective.floor)
        mean, sigma = fit_gaussian_process(first, space, objective, seed=0).predict(test.unit)
        theirs, ours = np.abs(usual - test.log_y), np.abs(mean - test.log_y)
        within = [f"{(ours < k * sigma)[filled].mean():.0%}" for k in (1, 1.96)]
        errors = [f"{e.mean():.3f} ({e[filled].mean():.3f})" for e in (theirs, ours)]
        print("|", " | ".join([name, str(runs), *errors, ", ".join(within)]), "|")


def two_fidelities():
    """Each of the eight high-fidelity runs, predicted from the other seven."""
    cheap, space, objective = read_design("camels-tng")
    full = read_design("camels-tng-high-fidelity")[0]
    cheap = take(cheap, slice(-300, None))
    alone = fit_gaussian_process(cheap, space, objective, seed=0).mean(full.unit)
    print(f"| 300 cheap | {np.abs(alone - full.log_y).mean():.3f} |")
    for label, extra in (("7 full", None), ("7 full and 300 cheap", cheap)):
        misses = []
        for out in np.eye(len(full.unit), dtype=bool):
            data = replace(take(full, ~out), cheap=extra)
            process = fit_gaussian_process(data, space, objective, seed=0)
            misses.append(process.mean(full.unit[out]) - full.log_y[out])
        print(f"| {label} | {np.abs(misses).mean():.3f} |")


if __name__ == "__main__":
    print("| Design | Runs | Usual | galcal | In the 68% and 95% bars |\n|---|---|---|---|---|")
    compare("galacticus")
    compare("camels-tng")
    print("\n| CAMELS runs | Error at high fidelity |\n|---|---|")
    two_fidelities()
