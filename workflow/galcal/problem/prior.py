"""Normal and log-normal priors, cut to a range."""

import math
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from galcal.arrays import Array
from galcal.settings import Settings

FARTHEST_RANGE = 6.0
"""A range that begins more standard deviations than this from the prior's centre is a slip."""


class Prior(Settings):
    normal: tuple[float, float] | None = Field(None, description="[mean, standard deviation].")
    lognormal: tuple[float, float] | None = Field(
        None, description="[median, standard deviation in dex]."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.normal is None) == (self.lognormal is None):
            raise ValueError("give either `normal` or `lognormal`")
        centre, width = self._shape
        if width <= 0:
            raise ValueError(f"the standard deviation must be above zero, not {width:g}")
        if self.lognormal and centre <= 0:
            raise ValueError(f"`lognormal` begins with a median above zero, not {centre:g}")
        return self

    def check_range(self, low: float, high: float) -> None:
        if self.lognormal and low < 0:
            raise ValueError(f"a log-normal prior needs a lower bound of 0 or more, not {low:g}")
        first, last = self._scores(np.array([low, high]))
        if max(first, -last) > FARTHEST_RANGE:
            raise ValueError(
                f"the range [{low:g}, {high:g}] lies over {FARTHEST_RANGE:g} standard deviations "
                f"from the prior's centre, {self._shape[0]:g}"
            )

    def at_scores(self, scores: Array) -> Array:
        """The values that lie `scores` standard deviations from the centre."""
        centre, width = self._shape
        return centre * 10 ** (width * scores) if self.lognormal else centre + width * scores

    def quantile(self, shares: Array, low: float, high: float) -> Array:
        from scipy.stats import truncnorm

        return self.at_scores(truncnorm.ppf(shares, *self._scores(np.array([low, high]))))

    def log_density(self, values: Array, low: float, high: float) -> Array:
        """Per unit of the value; it integrates to one from `low` to `high`."""
        first, last = self._scores(np.array([low, high])) / math.sqrt(2)
        mass = (math.erf(last) - math.erf(first)) / 2
        width = self._shape[1] * (np.log(10) * _positive(values) if self.lognormal else 1)
        return -0.5 * self._scores(values) ** 2 - np.log(width * mass * math.sqrt(2 * math.pi))

    @property
    def _shape(self) -> tuple[float, float]:
        shape = self.normal or self.lognormal
        assert shape is not None
        return shape

    def _scores(self, values: Array) -> Array:
        centre, width = self._shape
        return (np.log10(_positive(values) / centre) if self.lognormal else values - centre) / width


def _positive(values: Array) -> Array:
    return np.maximum(values, 1e-200)
