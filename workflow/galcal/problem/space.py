"""The box of varied parameters, and its map to the unit cube in which all methods work."""

from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array


@dataclass(frozen=True)
class Space:
    """The prior is uniform in the unit cube, so uniform in the logarithm where `log` is set."""

    names: tuple[str, ...]
    low: Array
    high: Array
    log: Array

    def __len__(self) -> int:
        return len(self.names)

    def to_unit(self, values: Array) -> Array:
        """Map parameter values of shape (..., parameters) to the unit cube."""
        low, high = self._scaled(self.low), self._scaled(self.high)
        return (self._scaled(values) - low) / (high - low)

    def from_unit(self, unit: Array) -> Array:
        """The inverse of `to_unit`. Rounding never carries a value past its bounds."""
        low, high = self._scaled(self.low), self._scaled(self.high)
        values = low + np.asarray(unit) * (high - low)
        values[..., self.log] = np.exp(values[..., self.log])
        return np.clip(values, self.low, self.high)

    def _scaled(self, values: Array) -> Array:
        scaled = np.array(values, dtype=float)
        scaled[..., self.log] = np.log(scaled[..., self.log])
        return scaled
