"""The distance between a model and the observations.

Models are vectors of log10 y over the bins of all data sets, end to end. Values under a bin's
floor count as the floor, so an empty bin never scores better than a nearly empty one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from galcal.arrays import Array
from galcal.problem.nuisance import Nuisance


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
    limit: Array | int = 0
    """1 where `observed` is an upper limit, -1 where it is a lower one."""
    scale: float | None = None
    """Set for data that may be zero or negative: y / scale then stands wherever log10 y would."""
    log_x: bool = False
    """Whether offsets, scatter and correlations along x act on its logarithm."""
    nuisance: Nuisance | None = None

    @property
    def position(self) -> Array:
        """x on the scale where offsets, scatter and correlations act."""
        return np.log10(self.x) if self.log_x else self.x

    @property
    def errors(self) -> Array:
        """The observed covariance: zero where the data state no error."""
        if self.covariance is not None:
            return self.covariance
        sigma = np.zeros(len(self.x)) if self.sigma is None else np.nan_to_num(self.sigma)
        return np.diag(sigma**2)

    def slack(self, log_y: Array) -> Array:
        """How far inside each limit a curve lies; zero beyond it, and at measured points."""
        return np.maximum(self.limit * (self.observed - log_y), 0)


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

    @cached_property
    def limit(self) -> Array:
        return self._per_bin("limit")

    @cached_property
    def scale(self) -> Array:
        """Of each bin, or NaN where y is held as its logarithm."""
        return np.concatenate([np.full(len(t.x), t.scale or np.nan) for t in self.targets])

    def encode(self, y: Array) -> Array:
        """From linear y (..., bins) to what the methods see, with empty bins at their floor."""
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.where(np.isnan(self.scale), np.log10(y), y / self.scale)
        return np.asarray(np.maximum(values, self.floor))

    def encode_noise(self, y: Array, noise: Array) -> Array:
        """The same for an error in y. One as large as y itself counts as 0.43 dex."""
        in_dex = np.minimum(noise / np.abs(self.decode(self.encode(y)) + 1e-300), 1) / np.log(10)
        return np.where(np.isnan(self.scale), in_dex, noise / self.scale)

    def decode(self, log_y: Array) -> Array:
        logarithmic = np.isnan(self.scale)
        return np.where(logarithmic, 10 ** (log_y * logarithmic), log_y * self.scale)

    def residuals(self, log_y: Array) -> Array:
        """Signed, scaled residuals, of the shape of `log_y`: (..., bins)."""
        floored = np.maximum(log_y, self.floor)
        difference = floored - self.observed
        if self.linear.any():
            bins = self.linear
            difference[..., bins] = 10 ** floored[..., bins] - 10 ** self.observed[bins]
        if self.limit.any():
            difference[difference * self.limit < 0] = 0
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
