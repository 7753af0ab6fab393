"""How the data sets pull against each other: emulated best fits under other weights."""

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.methods.sampling.minimise import minimise
from galcal.report.analysis.fit import Fit

MOST_DATASETS = 6
HEAVIEST_FACTORS = (0.25, 0.5, 1.5, 4.0)
"""With 1, these turn a weight of 4 into Madar et al.'s 1, 2, 4 and 6, and go on to 16."""
OTHER_FACTORS = (0.25, 4.0)


def tension_tables(fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The errors and parameters of each fit, and its curves.

    `swept` is the data set whose weight was changed to `weight`; an infinite one is a fit to it
    alone.
    """
    weights = fit.setup.weights(fit.variant)
    heaviest = sorted(weights, key=lambda name: -weights[name])[:MOST_DATASETS]
    starts = np.vstack([fit.unit(fit.confirmed), fit.chains.best_unit])
    as_given = _best_fit(fit, weights, starts)
    rows, curves = [], []
    for name in heaviest:
        factors = HEAVIEST_FACTORS if name == heaviest[0] else OTHER_FACTORS
        base = weights[name] or 1.0
        for weight in sorted({weights[name], np.inf, *(base * factor for factor in factors)}):
            changed = weights | {name: weight}
            if np.isinf(weight):
                changed = dict.fromkeys(weights, 0.0) | {name: 1.0}
            unit = as_given
            if weight != weights[name]:
                unit = _best_fit(fit, changed, np.vstack([as_given, starts]))
            log_y = fit.emulator.mean(unit[None])[0]
            errors = {f"error_{k}": float(v) for k, v in fit.objective.per_dataset(log_y).items()}
            values = zip(fit.space.names, fit.space.from_unit(unit), strict=True)
            rows.append(
                {"swept": name, "weight": weight} | errors | {f"best_{k}": v for k, v in values}
            )
            curves.append(fit.bins(swept=name, weight=weight, emulated=10**log_y))
    return pd.DataFrame(rows), pd.concat(curves, ignore_index=True)


def _best_fit(fit: Fit, weights: dict[str, float], starts: Array) -> Array:
    objective = fit.setup.objective(weights)
    return minimise(
        lambda unit: objective(fit.emulator.mean(unit)),
        len(fit.space),
        seed=fit.setup.study.seed,
        starts=starts,
    )
