"""The box of varied parameters, and its map to the unit cube in which all methods work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from galcal.arrays import Array
from galcal.problem.parameter import Parameter
from galcal.problem.prior import Prior


@dataclass(frozen=True)
class Space:
    """The unit cube is linear in each value, or in its logarithm where `log` is set.

    The prior is uniform in the cube but for `priors`. An integer's side reaches half a step past
    each bound, so that every whole value has a whole step of it.
    """

    names: tuple[str, ...]
    low: Array
    high: Array
    log: Array
    integers: frozenset[str] = frozenset()
    priors: Mapping[str, Prior] = field(default_factory=dict)

    @classmethod
    def of(cls, parameters: Mapping[str, Parameter]) -> Self:
        """The space of those `parameters` that are not fixed."""
        free = {name: p for name, p in parameters.items() if not p.fixed}
        low, high = np.array([p.range for p in free.values()]).reshape(-1, 2).T
        log = np.array([p.log for p in free.values()], dtype=bool)
        integers = frozenset(name for name, p in free.items() if p.integer)
        priors = {name: p.prior for name, p in free.items() if p.prior}
        return cls(tuple(free), low, high, log, integers, priors)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def integer(self) -> Array:
        return np.array([name in self.integers for name in self.names], dtype=bool)

    def to_unit(self, values: Array) -> Array:
        """Map parameter values of shape (..., parameters) to the unit cube."""
        low, high = self._scaled(self._edges)
        return (self._scaled(values) - low) / (high - low)

    def from_unit(self, unit: Array) -> Array:
        """The inverse of `to_unit`, with integers whole. No value passes its bounds."""
        values = self._unrounded(unit)
        values[..., self.integer] = values[..., self.integer].round() + 0.0  # never -0.0
        return np.clip(values, self.low, self.high)

    def named(self, unit: Array) -> dict[str, int | float]:
        """One point as a model is given it."""
        values = zip(self.names, self.from_unit(unit).tolist(), strict=True)
        return {name: int(value) if name in self.integers else value for name, value in values}

    def snap(self, unit: Array) -> Array:
        """The points at which the model would really run: integers are moved to whole values."""
        if not self.integers:
            return unit
        return np.where(self.integer, self.to_unit(self.from_unit(unit)), unit)

    def from_quantiles(self, shares: Array) -> Array:
        """Carry points that are uniform in a cube to points that follow the prior."""
        if not self.priors:
            return self.snap(shares)
        values = self._unrounded(shares)
        for name, prior in self.priors.items():
            i = self.names.index(name)
            values[..., i] = prior.quantile(shares[..., i], *self._edges[:, i])
        return self.snap(self.to_unit(values).clip(0, 1))

    def log_prior(self, unit: Array) -> Array:
        """The log density at points (..., parameters). It integrates to one over the cube."""
        total = np.zeros(unit.shape[:-1])
        if not self.priors:
            return total
        values, (low, high) = self._unrounded(unit), self._scaled(self._edges)
        for name, prior in self.priors.items():
            i = self.names.index(name)
            stretch = (high[i] - low[i]) * (values[..., i] if self.log[i] else 1)
            total += prior.log_density(values[..., i], *self._edges[:, i]) + np.log(stretch)
        return total

    @cached_property
    def _edges(self) -> Array:
        return np.array([self.low - self.integer / 2, self.high + self.integer / 2])

    def _unrounded(self, unit: Array) -> Array:
        low, high = self._scaled(self._edges)
        values = low + np.asarray(unit) * (high - low)
        values[..., self.log] = np.exp(values[..., self.log])
        return values

    def _scaled(self, values: Array) -> Array:
        scaled = np.array(values, dtype=float)
        scaled[..., self.log] = np.log(scaled[..., self.log])
        return scaled
