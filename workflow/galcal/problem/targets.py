"""Build the objective that a study asks for."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from galcal.arrays import Array
from galcal.problem.data.observed import Observation
from galcal.problem.objective import Objective, Target
from galcal.settings import Settings


class ObjectiveSettings(Settings):
    divide_by: Literal["weights", "datasets"] = Field(
        "weights", description="The sum of the weights, or the number of data sets (Madar et al.)."
    )
    scale: Literal["none", "range", "errors"] = Field(
        "none",
        description="Divide residuals by nothing, by the span of each data set (Elliott et al.), "
        "or by the observed errors.",
    )


def build_objective(
    observations: Mapping[str, Observation],
    floors: Mapping[str, Array],
    weights: Mapping[str, float],
    settings: ObjectiveSettings,
) -> Objective:
    targets = [
        _target(name, observations[name], floors[name], weight, settings)
        for name, weight in weights.items()
    ]
    divisor = sum(weights.values()) if settings.divide_by == "weights" else len(weights)
    return Objective(tuple(targets), divisor)


def _target(
    name: str, data: Observation, floor: Array, weight: float, settings: ObjectiveSettings
) -> Target:
    observed, sigma, statistic = data.encoded(), data.sigma(), data.measured
    linear = False
    unit: Array | float = 1.0
    if settings.scale == "range":
        linear = statistic is not None and statistic.compared_linearly and not data.linear
        unit = float(np.ptp(data.y if linear else observed))
    elif settings.scale == "errors" and sigma is not None:
        bare = data.bare_limits()  # These count as much as a typical point.
        unit = np.where(bare, np.median(sigma[~bare]) if not bare.all() else 1.0, sigma)
    return Target(
        name,
        np.array(data.x),
        observed,
        floor,
        sigma,
        np.array(data.covariance) if data.covariance else None,
        weight,
        linear,
        unit,
        limit=data.sides() if data.limit else 0,
        scale=data.scale,
        log_x=data.logarithmic_x,
        nuisance=data.nuisance,
    )
