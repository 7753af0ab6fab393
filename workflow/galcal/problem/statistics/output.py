"""What a model gives, and the store keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from galcal.arrays import Array
from galcal.problem.statistics.tables import Catalogue


@dataclass(frozen=True)
class Output:
    """One subvolume at one snapshot."""

    tables: dict[str, Array]
    """Histograms by table name, or curves as (2, points) arrays of x and y by data set name."""
    volume: float = 1.0
    """(Mpc/h)^3. Subvolumes are averaged with this weight."""
    seed: int = 0
    """The seed that was really used."""
    catalogues: Sequence[Catalogue] = ()
    """What the histograms were filled from. Only `galcal run` keeps them."""
    seconds: float = 0.0
    """What the run cost, filled in by galcal."""
