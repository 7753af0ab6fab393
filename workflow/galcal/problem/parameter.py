"""A model parameter as the study file declares it."""

from typing import Any, Self

from pydantic import Field, model_validator

from galcal.problem.prior import Prior
from galcal.settings import Settings


class Parameter(Settings):
    range: tuple[float, float] = Field(description="[low, high]. Equal bounds hold it fixed.")
    log: bool = Field(False, description="Uniform in the logarithm.")
    prior: Prior | None = Field(None, description="In place of a uniform one; cut to the range.")
    integer: bool = Field(False, description="Takes whole values only.")
    label: str | None = Field(None, description="Plain text for figures and tables.")

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, given: Any) -> Any:
        if isinstance(given, list):
            if len(given) != 2:
                raise ValueError(f"a range is [low, high], not {len(given)} values")
            return {"range": given}
        if isinstance(given, bool) or not isinstance(given, dict | int | float | Parameter):
            raise ValueError(f"write [low, high], a number or a mapping, not {given!r}")
        if isinstance(given, int | float):
            return {"range": [given, given], "integer": isinstance(given, int)}
        return given

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        low, high = self.range
        if low > high:
            raise ValueError(f"the bounds [{low:g}, {high:g}] are reversed")
        if self.log and low <= 0:
            raise ValueError(f"a log scale needs a lower bound above zero, not {low:g}")
        if self.integer and not (low.is_integer() and high.is_integer()):
            raise ValueError(f"an integer needs whole bounds, not [{low:g}, {high:g}]")
        if self.prior:
            self.prior.check_range(low, high)
        return self

    @property
    def fixed(self) -> bool:
        return self.range[0] == self.range[1]

    @property
    def value(self) -> int | float:
        """Of a fixed parameter: an int if it was written as one."""
        return int(self.range[0]) if self.integer else self.range[0]
