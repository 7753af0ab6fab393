"""What the report's explorer needs besides the emulator."""

from dataclasses import asdict
from typing import Any

import numpy as np

from galcal.problem.objective import Target
from galcal.problem.systematics import SCATTER_NODES
from galcal.report.analysis.fit import Fit
from galcal.report.analysis.parameters import nuisance_parameters
from galcal.report.analysis.trust import Region

MOST_RUNS, MOST_VALUES = 60, 30_000
"""Of the best real runs that the page carries, and of the numbers in one list of all variants."""
MOST_PROBES = 2000
"""The page takes the model to fail wherever it does at the nearest of these points."""


def objective_arrays(fit: Fit) -> dict[str, Any]:
    names = ("observed", "floor", "linear", "unit", "bin_weights", "limit", "scale")
    return {name: getattr(fit.objective, name) for name in names}


def explorer_input(fit: Fit, region: Region | None) -> dict[str, Any]:
    rows, objective = fit.table.rows(), fit.objective
    ranked = rows[np.argsort(fit.table.scores(objective, rows), kind="stable")]
    count = min(MOST_RUNS, 1 + _share(fit) // len(objective.observed))
    nodes, weights = np.polynomial.hermite_e.hermegauss(SCATTER_NODES)
    return {
        "region": asdict(region) if region else None,
        "runs": [_real(fit, row) for row in ranked[:count]],
        "fiducial": None if fit.fiducial is None else _real(fit, fit.fiducial),
        "outcomes": _outcomes(fit),
        "scatter_nodes": [nodes, weights / weights.sum()],
        "datasets": [
            {"nuisance": _nuisance(fit, t), "area_widths": _area_widths(fit, t)}
            for t in objective.targets
        ],
    }


def _share(fit: Fit) -> int:
    return MOST_VALUES // len(fit.setup.study.variant_names())


def _outcomes(fit: Fit) -> list[list[Any]]:
    """Points in the unit cube, half of them near the fit, and whether the model fails at each."""
    if not (fit.runs.usual & fit.runs.failed).any():
        return []
    rng, count = np.random.default_rng(0), min(MOST_PROBES, _share(fit) // len(fit.space))
    unit = rng.random((count, len(fit.space)))
    unit[::2] = rng.choice(fit.chains.draws, len(unit[::2]))
    moved = rng.integers(len(fit.space), size=count)  # As one slider would be.
    unit[np.arange(count), moved] = rng.random(count)
    unit = fit.space.snap(unit).round(3)
    return list(map(list, zip(unit, fit.failures.barrier(unit) < -1, strict=True)))


def _real(fit: Fit, row: int) -> dict[str, Any]:
    return {"values": fit.table.values[row], "log_y": fit.log_y(row).round(7)}


def _nuisance(fit: Fit, target: Target) -> dict[str, str | float]:
    """By kind: the name of a varied nuisance parameter, or the value of a fixed one."""
    systematics = fit.problem.systematics
    varied = dict(zip(systematics.space.names, nuisance_parameters(fit), strict=True))
    return {
        kind: varied.get(name, parameter.range[0])
        for kind, parameter in target.nuisance or ()
        if (name := f"{target.name}.{kind}") in systematics.parameters
    }


def _area_widths(fit: Fit, target: Target) -> list[float] | None:
    """What each bin adds to the area under a normalised statistic."""
    data = fit.setup.plan.observations[target.name]
    if not (data.measured and data.measured.normalised):
        return None
    flat = data.normalisation(np.ones(len(data.x)))
    return [data.normalisation(1 + bump) - flat for bump in np.eye(len(data.x))]
