"""One variant's part of summary.json."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from galcal.methods.sampling.chains import diagnostics
from galcal.report.analysis.accuracy import accuracy_summary
from galcal.report.analysis.fit import RANGE_COLUMNS, Fit
from galcal.report.analysis.parameters import nuisance_parameters
from galcal.report.analysis.trust import withheld
from galcal.report.observed import described

_FORECAST_KEYS = dict(
    zip(RANGE_COLUMNS, ("median", "low", "high", "low_95", "high_95"), strict=True)
)


def answer(fit: Fit, tables: dict[str, pd.DataFrame], stopped: str) -> dict[str, Any]:
    setup, found, checks = fit.setup, fit.assessment, diagnostics(fit.chains)
    plan, parameters = setup.plan, setup.study.parameters_of(fit.variant)
    verdict = ("fit", "posterior", "text", "reason", "more_runs", "distance", "predictive")
    return {
        "label": setup.study.variant(fit.variant).label or fit.variant,
        "verdict": {key: getattr(found, key) for key in (*verdict, "depends_on_parameters")},
        "best": _best(fit),
        "evidence": _evidence(fit),
        "forecasts": _forecasts(fit, tables.get("forecast_totals", pd.DataFrame())),
        "runs": {
            "completed": len(fit.table.rows()),
            "failed": int((fit.runs.usual & fit.runs.failed).sum()),
            "confirmed": len(fit.confirmed),
        },
        "fiducial": None if fit.fiducial is None else _scored(fit, fit.fiducial),
        "fixed": plan.fixed[fit.variant],
        "overrides": setup.study.overrides_of(fit.variant),
        "stopped": stopped or "method.runs was spent.",
        "withheld": withheld(fit),
        "posterior": {
            "converged": checks.converged,
            "r_hat": checks.r_hat.max(),
            "effective_samples": checks.ess.min(),
            "real_draws": len(found.verify_rows),
        },
        "emulator": {"recipe": fit.emulator.recipe, **accuracy_summary(tables["accuracy"])},
        "parameters": [_declared(name, parameters[name]) for name in fit.space.names],
        "nuisance": [_declared(*each) for each in nuisance_parameters(fit).items()],
        "datasets": [
            described(name, plan.observations[name])
            | {"weight": weight, "fit": asdict(own) if (own := found.datasets.get(name)) else None}
            for name, weight in setup.weights(fit.variant).items()
        ],
        "comparisons": [described(*each) for each in plan.comparisons.items()],
    }


def _best(fit: Fit) -> dict[str, Any]:
    best = fit.assessment.best
    errors = fit.objective.per_dataset(fit.log_y(best.fresh_rows or [best.row]))
    return _scored(fit, best.row) | {
        "chi2": best.chi2,
        "points": best.points,
        "nuisance": dict(zip(nuisance_parameters(fit), best.nuisance.values(), strict=True)),
        "score": {
            "objective": best.objective,
            "error": best.error,
            "datasets": {name: values.mean() for name, values in errors.items()},
            "fresh_runs": len(best.fresh_rows),
        },
    }


def _scored(fit: Fit, row: int) -> dict[str, Any]:
    log_y, values = (
        fit.log_y(row),
        zip(fit.space.names, fit.table.values[row].tolist(), strict=True),
    )
    return {
        "parameters": {
            k: int(v) if k in fit.space.integers and v % 1 == 0 else v for k, v in values
        },
        "objective": fit.objective(log_y),
        "datasets": fit.objective.per_dataset(log_y),
        "id": fit.table.ids[row],
    }


def _evidence(fit: Fit) -> dict[str, Any]:
    found = fit.assessment
    values = asdict(found.evidence) if found.evidence else {"log_z": None, "error": None}
    return values | {"verified": bool(found.evidence) and found.posterior == "verified"}


def _forecasts(fit: Fit, totals: pd.DataFrame) -> dict[str, Any]:
    forecasts = {}
    for row in totals.to_dict("records"):
        counts = {key: row[f"per_deg2_{column}"] for column, key in _FORECAST_KEYS.items()}
        over_posterior = bool(np.isfinite(counts["median"]))
        if not over_posterior:
            ends = {"median": "confirmed_median", "low": "low", "high": "high"}
            counts |= {key: row[f"per_deg2_{column}"] for key, column in ends.items()}
        counts |= {
            "best": row["per_deg2_best"],
            "range": "posterior" if over_posterior else "confirmed models",
            "verified": over_posterior and fit.assessment.posterior == "verified",
        }
        forecasts[row["survey"]] = {"counts": counts}
    return forecasts


def _declared(name: str, parameter: Any) -> dict[str, Any]:
    return {"name": name, **parameter.model_dump(mode="json")}
