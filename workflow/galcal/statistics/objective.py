"""The distance between a model and the observations.

Models are vectors of log10 y over the bins of all data sets, end to end. Values under a bin's
floor count as the floor, so an empty bin never scores better than a nearly empty one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from galcal.arrays import Array


@dataclass(frozen=True)
class Target:
    """One data set as the methods see it. Arrays have one entry per bin."""

    name: str
    x: Array
    observed: Array
    """log10 y."""
    floor: Array
    """log10 y that stands for an empty bin: an upper limit."""
    sigma: Array | None = None
    """Observed error in dex."""
    covariance: Array | None = None
    """Covariance of log10 y in dex^2, which replaces `sigma` in the Gaussian likelihood."""
    weight: float = 1.0
    linear: bool = False
    """Compare y itself, not its logarithm."""
    unit: Array | float = 1.0
    """What residuals are divided by: 1, the span of the data, or the errors."""


@dataclass(frozen=True)
class Objective:
    """sum(weight x mean |residual|) over data sets, divided by `divisor`."""

    targets: tuple[Target, ...]
    divisor: float

    @cached_property
    def slices(self) -> dict[str, slice]:
        ends = np.cumsum([len(target.x) for target in self.targets]).tolist()
        return {
            t.name: slice(end - len(t.x), end) for t, end in zip(self.targets, ends, strict=True)
        }

    @cached_property
    def observed(self) -> Array:
        return self._per_bin("observed")

    @cached_property
    def floor(self) -> Array:
        return self._per_bin("floor")

    @cached_property
    def linear(self) -> Array:
        return self._per_bin("linear")

    @cached_property
    def unit(self) -> Array:
        return self._per_bin("unit")

    @cached_property
    def bin_weights(self) -> Array:
        """The objective is |residuals| @ bin_weights."""
        shares = [np.full(len(t.x), t.weight / len(t.x)) for t in self.targets]
        return np.concatenate(shares) / self.divisor

    def residuals(self, log_y: Array) -> Array:
        """Signed, scaled residuals, of the shape of `log_y`: (..., bins)."""
        floored = np.maximum(log_y, self.floor)
        difference = floored - self.observed
        if self.linear.any():
            bins = self.linear
            difference[..., bins] = 10 ** floored[..., bins] - 10 ** self.observed[bins]
        return difference / self.unit

    def slopes(self, log_y: Array) -> Array:
        """d(residual) / d(log10 y), which carries an error in dex into a residual."""
        growth = np.ones(np.shape(log_y))
        growth[..., self.linear] = np.log(10) * 10 ** log_y[..., self.linear]
        return growth / self.unit

    def __call__(self, log_y: Array) -> Array:
        return np.abs(self.residuals(log_y)) @ self.bin_weights

    def per_dataset(self, log_y: Array) -> dict[str, Array]:
        """The unweighted mean absolute residual of each data set."""
        distance = np.abs(self.residuals(log_y))
        return {name: distance[..., bins].mean(axis=-1) for name, bins in self.slices.items()}

    def _per_bin(self, field: str) -> Array:
        return np.concatenate([np.broadcast_to(getattr(t, field), len(t.x)) for t in self.targets])
