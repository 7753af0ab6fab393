"""Systematic errors of a data set, which are sampled with the model's parameters."""

from typing import Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from galcal.problem.parameter import Parameter
from galcal.problem.prior import Prior
from galcal.settings import Settings

REACH = 5.0
"""A prior with no range is cut this many standard deviations out, which loses 6e-7 of it."""


class Nuisance(Settings):
    """Each is a number, [low, high], `{normal: [mean, sd]}`, or a parameter in full."""

    x_offset: Parameter | None = Field(None, description="Added to the model's x.")
    y_offset: Parameter | None = Field(None, description="Added to the model's log10 y.")
    x_scatter: Parameter | None = Field(None, description="Gaussian scatter in x (Eddington bias).")

    @field_validator("*", mode="before")
    @classmethod
    def _expand_bare_prior(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict) or not given.keys() & Prior.model_fields.keys():
            return given
        prior = Prior.model_validate({k: v for k, v in given.items() if k in Prior.model_fields})
        low, high = prior.at_scores(np.array([-REACH, REACH])).tolist()
        if info.field_name == "x_scatter":
            low = max(low, 0)
        others = {key: value for key, value in given.items() if key not in Prior.model_fields}
        return {"range": [low, high], "prior": prior, "log": bool(prior.lognormal)} | others

    @field_validator("x_scatter")
    @classmethod
    def _check_scatter(cls, scatter: Parameter | None) -> Parameter | None:
        if scatter and scatter.range[0] < 0:
            raise ValueError(f"a scatter cannot be negative, as {scatter.range[0]:g} is")
        return scatter
