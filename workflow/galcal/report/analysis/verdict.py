"""The answer of one variant, and the reasons to doubt it."""

from typing import Any

import numpy as np
import pandas as pd

from galcal.methods.sampling.chains import diagnostics
from galcal.problem.data.observations import Observation
from galcal.report.analysis.accuracy import accuracy_summary
from galcal.report.analysis.fit import Fit

WIDEST_GAP = 0.25
"""A range whose outer quarter holds no run is reported."""


def verdict(fit: Fit, tables: dict[str, pd.DataFrame], recipe: str, note: str) -> dict[str, Any]:
    setup, table, space = fit.setup, fit.table, fit.space
    checks = diagnostics(fit.chains)
    parameters, weights = (
        setup.study.parameters_of(fit.variant),
        setup.weights(fit.variant),
    )
    counted = table.roles != "fiducial"
    result = {
        "label": setup.study.variant(fit.variant).label or fit.variant,
        "runs": {
            "completed": len(table.rows()),
            "failed": int((counted & (table.reasons != "")).sum()),
            "confirmed": len(fit.confirmed),
        },
        "best": _scored(fit, fit.confirmed[0]),
        "fiducial": None if fit.fiducial is None else _scored(fit, fit.fiducial),
        "fixed": setup.plan.fixed[fit.variant],
        "overrides": setup.study.overrides_of(fit.variant),
        "stopped": note or "method.runs was spent.",
        "posterior": {
            "converged": checks.converged,
            "r_hat": float(checks.r_hat.max()),
            "effective_samples": float(checks.ess.min()),
        },
        "emulator": {"recipe": recipe, **accuracy_summary(tables["accuracy"])},
        "parameters": [
            {"name": name, **parameters[name].model_dump(mode="json")} for name in space.names
        ],
        "datasets": [
            _described(name, setup.plan.observations[name]) | {"weight": weights[name]}
            for name in weights
        ],
        "comparisons": [_described(n, setup.plan.comparisons[n]) for n in setup.plan.comparisons],
    }
    return result | {"caveats": _caveats(fit, result, tables)}


def _scored(fit: Fit, row: int) -> dict[str, Any]:
    log_y = fit.log_y[row]
    return {
        "parameters": dict(zip(fit.space.names, fit.table.values[row].tolist(), strict=True)),
        "objective": float(fit.objective(log_y)),
        "datasets": {name: float(v) for name, v in fit.objective.per_dataset(log_y).items()},
        "id": fit.table.ids[row],
    }


def _described(name: str, data: Observation) -> dict[str, Any]:
    shown = {"statistic", "label", "caveat", "x", "differential", "flux_limit"}
    return {"name": name} | data.model_dump(include=shown)


def _caveats(fit: Fit, result: dict[str, Any], tables: dict[str, pd.DataFrame]) -> list[str]:
    method, found = fit.setup.study.method, []
    posterior, runs = result["posterior"], result["runs"]
    if not posterior["converged"]:
        found.append(
            f"The chains have NOT converged: R-hat is {posterior['r_hat']:.3f} (it should be under "
            f"1.01) and the effective sample size {posterior['effective_samples']:.0f} (over 400). "
            "Do not quote the intervals."
        )
    if runs["failed"]:
        found.append(f"{runs['failed']} parameter sets failed and were left out.")
    if fit.fiducial is None and "fiducial" in fit.table.roles:
        found.append(f"The fiducial model failed: {fit.table.reasons[-1]}")
    if method.kind == "optimise":
        found.append(
            "The posterior, sensitivities and tensions rest on an emulator of the optimiser's "
            f"{runs['completed']} runs, which cluster around the best fit. They describe that "
            "neighbourhood roughly and may miss other good regions; `kind: emulate` maps them."
        )
    for test, accuracy in result["emulator"].items():
        if test != "recipe" and accuracy["within_95"] < 0.85:
            found.append(
                f"Only {accuracy['within_95']:.0%} of the bins of the {test} runs lie inside the "
                "emulator's 95% error bars, so its errors are too small."
            )
    unit = fit.unit(fit.table.rows())
    gaps = np.maximum(unit.min(axis=0), 1 - unit.max(axis=0))
    if unvisited := np.array(fit.space.names)[gaps > WIDEST_GAP].tolist():
        found.append(
            f"No run lies near one end of the range of {', '.join(unvisited)}, where the emulator "
            "extrapolates. Raise method.runs."
        )
    parameters = tables["parameters"]
    if pressed := [f"{p.parameter} ({p.at_bound})" for p in parameters.itertuples() if p.at_bound]:
        found.append(f"Pressed against a bound: {', '.join(pressed)}.")
    if empty := int((fit.table.y[fit.confirmed[0]] == 0).sum()):
        found.append(f"The best fit is empty in {empty} bins, which count as upper limits.")
    if "comparisons" in tables:
        given = tables["comparisons"].groupby("dataset")["best"].count()
        if absent := list(given.index[given == 0]):
            found.append(f"The best run does not give the comparisons {', '.join(absent)}.")
    return found
