"""How the data sets pull against each other: emulated best fits under other weights."""

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.methods.sampling.minimise import minimise
from galcal.report.analysis.fit import Fit
from galcal.report.analysis.trust import Region

MOST_DATASETS = 6
HEAVIEST_FACTORS = (0.25, 0.5, 1.5, 4.0)
"""With 1, these turn a weight of 4 into Madar et al.'s 1, 2, 4 and 6, and go on to 16."""
OTHER_FACTORS = (0.25, 4.0)
GENERATIONS_PER_PARAMETER, FEWEST_GENERATIONS, MOST_GENERATIONS = 10, 25, 120
"""Each search starts from good fits, and so needs fewer than one from nothing."""


def tension_tables(fit: Fit, region: Region | None) -> dict[str, pd.DataFrame]:
    """The errors and parameters of each fit, and its curves; with no `region`, no rows.

    `swept` is the data set whose weight was changed to `weight`; an infinite one is a fit to it
    alone. A fit that lies outside the `region` has no numbers.
    """
    rows = []
    curves = [fit.bins(swept="", weight=0.0, emulated=0.0)[:0]]
    for name, weight, unit in _sweeps(fit) if region else ():
        (log_y,), (sigma,) = fit.emulator.predict(unit[None])
        row: dict[str, object] = {"swept": name, "weight": weight}
        if region and region.holds(unit, sigma):
            doubt = np.abs(sigma * fit.objective.slopes(log_y))
            row |= {f"error_{k}": v for k, v in fit.objective.per_dataset(log_y).items()}
            row |= {f"sigma_{k}": doubt[bins].mean() for k, bins in fit.objective.slices.items()}
            row |= {f"best_{k}": v for k, v in fit.space.named(unit).items()}
            curves.append(fit.bins(swept=name, weight=weight, emulated=fit.objective.decode(log_y)))
        rows.append(row)
    columns = [f"{kind}_{name}" for kind in ("error", "sigma") for name in fit.objective.slices]
    columns = ["swept", "weight", *columns, *(f"best_{name}" for name in fit.space.names)]
    return {
        "tension": pd.DataFrame(rows, columns=columns),
        "tension_curves": pd.concat(curves, ignore_index=True),
    }


def _sweeps(fit: Fit) -> list[tuple[str, float, Array]]:
    weights = fit.setup.weights(fit.variant)
    heaviest = sorted(weights, key=lambda name: -weights[name])[:MOST_DATASETS]
    starts = np.vstack([fit.unit(fit.confirmed), fit.chains.best_unit])
    starts, found = np.vstack([_best_fit(fit, weights, starts), starts]), []
    solved = {_shares(weights): starts[0]}
    for name in heaviest:
        factors = HEAVIEST_FACTORS if name == heaviest[0] else OTHER_FACTORS
        base = weights[name] or 1.0
        for weight in sorted({weights[name], np.inf, *(base * factor for factor in factors)}):
            changed = weights | {name: weight}
            if np.isinf(weight):
                changed = dict.fromkeys(weights, 0.0) | {name: 1.0}
            if (shares := _shares(changed)) not in solved:
                solved[shares] = _best_fit(fit, changed, starts)
            found.append((name, weight, solved[shares]))
    return found


def _shares(weights: dict[str, float]) -> tuple[float, ...]:
    """Weights in the same ratios have the same best fit."""
    return tuple(weight / sum(weights.values()) for weight in weights.values())


def _best_fit(fit: Fit, weights: dict[str, float], starts: Array) -> Array:
    objective, snap = fit.setup.objective(weights), fit.space.snap
    generations = GENERATIONS_PER_PARAMETER * len(fit.space)
    best = minimise(
        lambda unit: objective(fit.emulator.mean(snap(unit))) - fit.failures.barrier(snap(unit)),
        len(fit.space),
        seed=fit.setup.study.seed,
        starts=starts,
        generations=min(max(generations, FEWEST_GENERATIONS), MOST_GENERATIONS),
    )
    return snap(best)
