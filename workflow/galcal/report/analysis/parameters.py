"""The table of parameters."""

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.problem.parameter import Parameter
from galcal.problem.symbols import unit_of
from galcal.report.analysis.fit import Fit
from galcal.report.draws import distinct

_PERCENTILES = {"p2.5": 2.5, "p16": 16, "median": 50, "p84": 84, "p97.5": 97.5}
BOUND_PART, CROWDED, TOUCHING = 0.1, 0.3, 0.02
"""A parameter is at a bound if this part of its range holds that share of the posterior, or half
of it with the best fit this close."""


def nuisance_parameters(fit: Fit) -> dict[str, Parameter]:
    """Those that vary, by a name that no parameter of the model has."""
    systematics = fit.problem.systematics
    names = distinct(systematics.space.names, fit.space.names)
    return {own: systematics.parameters[name] for name, own in names.items()}


def posterior_draws(fit: Fit) -> dict[str, Array]:
    """(chains, draws) of each parameter, the nuisance ones last."""
    nuisance = fit.problem.systematics.space.from_unit(fit.chains.nuisance)
    values = np.concatenate([fit.space.from_unit(fit.chains.unit), nuisance], axis=-1)
    names = *fit.space.names, *nuisance_parameters(fit)
    return dict(zip(names, np.moveaxis(values, -1, 0), strict=True))


def parameter_table(fit: Fit, *, with_posterior: bool) -> pd.DataFrame:
    """Percentiles come from the emulated posterior, and all other values from real runs."""
    space, models, draws = fit.space, fit.table.values[fit.confirmed], posterior_draws(fit)
    declared = fit.setup.study.parameters_of(fit.variant) | nuisance_parameters(fit)
    best = [*models[0], *fit.assessment.best.nuisance.values()]
    rows = []
    for name, value in zip(draws, best, strict=True):
        low, high = declared[name].range
        row = {"parameter": name, "unit": unit_of(name), "low": low, "high": high, "best": value}
        for column, percent in _PERCENTILES.items():
            found = np.percentile(draws[name], percent, method="inverted_cdf")
            row[column] = found if with_posterior else np.nan
        rows.append(row)
    own = {"confirmed_low": models.min(axis=0), "confirmed_high": models.max(axis=0)}
    if fit.fiducial is not None:
        standard = fit.table.values[fit.fiducial]
        distance = np.nansum(np.square((models - standard) / (space.high - space.low)), axis=1)
        own |= {"fiducial": standard, "nearest_fiducial": models[distance.argmin()]}
    own["at_bound"] = _pressed(fit.unit(fit.best), fit.chains.draws if with_posterior else None)
    table = pd.DataFrame(rows).join(pd.DataFrame(own)).fillna({"at_bound": ""})
    return fit.marked(table.assign(nuisance=table.index >= len(space)))


def _pressed(best: Array, draws: Array | None) -> Array:
    """With no `draws`, the best fit alone decides."""
    flags = np.full(len(best), "", object)
    for flag, bound in (("lower", 0), ("upper", 1)):
        pressed = np.abs(best - bound) < TOUCHING
        if draws is not None:
            share = (np.abs(draws - bound) < BOUND_PART).mean(axis=0)
            pressed = (share > CROWDED) | (pressed & (share > CROWDED / 2))
        flags[pressed] = flag
    return flags
