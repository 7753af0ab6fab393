"""Reasons for doubt that the verdict does not give."""

from typing import Any

import numpy as np
import pandas as pd

from galcal.report.analysis.fit import Fit

WIDEST_GAP = 0.25
"""A range whose outer quarter holds no run is reported."""
LEAST_COVERAGE = 0.85
"""Of the bins of test runs, by 95% error bars. Bins are correlated, so chance goes this low."""
MARGIN = 0.1
"""Of a 95% range's width. A free parameter's best value may lie this far outside by chance."""


def caveats(fit: Fit, result: dict[str, Any], tables: dict[str, pd.DataFrame]) -> list[str]:
    found = _of_runs(fit, result) + _of_emulator(fit, result)
    parameters = tables["parameters"]
    if pressed := [f"{p.parameter} ({p.at_bound})" for p in parameters.itertuples() if p.at_bound]:
        found.append(f"Pressed against a bound: {', '.join(pressed)}.")
    if apart := outside_posterior(parameters):
        found.append(
            f"The best fit lies outside the 95% range of {', '.join(apart)}. It has the lowest "
            "objective, whereas the posterior follows the likelihood and the prior."
        )
    if least := fit.problem.likelihood.least_discrepancy:
        found.append(
            f"Intervals and evidence take the model to be accurate to {least:g} dex at best "
            "(method.likelihood.least_discrepancy); χ² does not."
        )
    logarithmic = np.isnan(fit.objective.scale)
    if empty := int((fit.table.y[fit.best][logarithmic] == 0).sum()):
        found.append(f"The best fit is empty in {empty} of its bins, where it is an upper limit.")
    if "comparisons" in tables:
        given = tables["comparisons"].groupby("dataset")["best"].count()
        if absent := list(given.index[given == 0]):
            found.append(f"The best run does not give the comparisons {', '.join(absent)}.")
    return found


def outside_posterior(parameters: pd.DataFrame) -> list[str]:
    low, high = parameters["p2.5"], parameters["p97.5"]
    margin, best = MARGIN * (high - low), parameters["best"]
    return list(parameters["parameter"][(best < low - margin) | (best > high + margin)])


def _of_runs(fit: Fit, result: dict[str, Any]) -> list[str]:
    found = []
    if failed := result["runs"]["failed"]:
        found.append(f"{failed} parameter sets failed and were left out: see runs.csv.")
    if failed := int((fit.runs.failed & ~fit.runs.usual).sum()):
        found.append(f"{failed} cheap or repeated runs failed: see other_runs.csv.")
    if fit.fiducial is None and "fiducial" in fit.table.roles:
        found.append(f"The fiducial model failed: {fit.table.reasons[-1]}")
    if fit.emulates_fiducial() and result["fiducial"]["objective"] < result["best"]["objective"]:
        found.append(
            "The fiducial model fits better than any run of the search. Raise method.runs."
        )
    if fit.setup.study.method.kind == "optimise":
        found.append(
            f"The optimiser's {result['runs']['completed']} runs cluster around the best fit and "
            "may miss other good regions; `kind: emulate` maps them."
        )
    return found


def _of_emulator(fit: Fit, result: dict[str, Any]) -> list[str]:
    if "posterior" in result["withheld"]:
        return []
    posterior, found = result["posterior"], []
    if not posterior["converged"]:
        found.append(
            f"The chains have NOT converged: R-hat is {posterior['r_hat']:.3f} (it should be under "
            f"1.01) and the effective sample size {posterior['effective_samples']:.0f} (over 400). "
            "Do not quote the intervals."
        )
    for test, accuracy in result["emulator"].items():
        if test != "recipe" and accuracy["within_95"] < LEAST_COVERAGE:
            found.append(
                f"Only {accuracy['within_95']:.0%} of the bins of the {test} runs lie inside the "
                "emulator's 95% error bars."
            )
    unit = fit.runs.unit[fit.runs.finished]
    gaps = np.maximum(unit.min(axis=0), 1 - unit.max(axis=0))
    # Whole values and priors keep runs from the ends of the cube by design.
    gaps[fit.space.integer | np.isin(fit.space.names, list(fit.space.priors))] = 0
    if unvisited := np.array(fit.space.names)[gaps > WIDEST_GAP].tolist():
        found.append(
            f"No run lies near one end of the range of {', '.join(unvisited)}, where the emulator "
            "extrapolates. Raise method.runs."
        )
    return found
