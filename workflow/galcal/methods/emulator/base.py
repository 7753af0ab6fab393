"""What every emulator offers."""

from typing import Protocol

import numpy as np

from galcal.arrays import Array


class Emulator(Protocol):
    """Points are (n, parameters) in the unit cube; answers are (n, bins), in log10 y and dex.

    A run is the model's smooth mean plus `noise`, which more runs do not reduce. The emulator
    misses that smooth mean by its `own` error, which they do.
    """

    @property
    def own_correlation(self) -> Array:
        """Of the own error between all bins, near the best-fitting runs: (bins, bins)."""
        ...

    @property
    def noise_correlation(self) -> Array:
        """The same for the noise."""
        ...

    def mean(self, unit: Array) -> Array:
        """log10 y alone, which is cheapest."""
        ...

    def split(self, unit: Array) -> tuple[Array, Array, Array]:
        """The mean, and the standard deviations of the own error and of the noise."""
        ...

    def predict(self, unit: Array) -> tuple[Array, Array]:
        """The mean, and its error against a fresh run: own error and noise in quadrature."""
        mean, own, noise = self.split(unit)
        return mean, np.hypot(own, noise)

    def error_fields(self, unit: Array, count: int, rng: np.random.Generator) -> Array:
        """Draws (count, n, bins) of the own error, joint over bins and up to about 1,500 points."""
        ...

    def most_informative(
        self, candidates: Array, targets: Array, count: int, bin_weights: Array, taken: Array
    ) -> Array:
        """Indices of `count` distinct candidates (all, if there are fewer), the most useful first.

        Their runs most reduce own**2 @ bin_weights, summed over the points `targets`, once the
        runs that are pending at the points `taken` have finished.
        """
        ...
