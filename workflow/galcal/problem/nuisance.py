"""Systematic errors of a data set, which are sampled with the model's parameters."""

from pydantic import Field

from galcal.problem.parameter import Parameter
from galcal.settings import Settings


class Nuisance(Settings):
    x_offset: Parameter | None = Field(None, description="Added to the model's x.")
    y_offset: Parameter | None = Field(None, description="Added to the model's log10 y.")
    x_scatter: Parameter | None = Field(None, description="Gaussian scatter in x (Eddington bias).")
