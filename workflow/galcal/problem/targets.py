"""Build the objective that a study asks for."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import Field

from galcal.arrays import Array
from galcal.problem.data.observations import Observation
from galcal.problem.objective import Objective, Target
from galcal.problem.statistics.quantities import STATISTICS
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
    targets = []
    for name, weight in weights.items():
        data = observations[name]
        observed, sigma = np.log10(data.y), data.sigma()
        linear = False
        unit: Array | float = 1.0
        if settings.scale == "range":
            linear = data.statistic is not None and STATISTICS[data.statistic].compared_linearly
            unit = float(np.ptp(data.y if linear else observed))
        elif settings.scale == "errors" and sigma is not None:
            unit = sigma
        covariance = np.array(data.covariance) if data.covariance else None
        x = np.array(data.x)
        targets.append(
            Target(name, x, observed, floors[name], sigma, covariance, weight, linear, unit)
        )
    divisor = sum(weights.values()) if settings.divide_by == "weights" else len(weights)
    return Objective(tuple(targets), divisor)
