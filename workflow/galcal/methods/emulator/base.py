"""What every emulator offers."""

from typing import Protocol

from galcal.arrays import Array


class Emulator(Protocol):
    """Points are (n, parameters) in the unit cube; answers are (n, bins)."""

    def predict(self, unit: Array) -> tuple[Array, Array]:
        """log10 y, and its standard error in dex against a real run at the same point."""
        ...

    def mean(self, unit: Array) -> Array:
        """log10 y alone, which is cheaper."""
        ...
