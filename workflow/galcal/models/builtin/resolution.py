"""How finely each setting samples haloes and time."""

from typing import NamedTuple


class Resolution(NamedTuple):
    local_trees: int
    """Trees of a snapshot below LOCAL_REDSHIFT, where luminosity functions reach dwarfs."""
    distant_trees: int
    step: float
    """The longest time step, in ln(1 + z)."""
    window: int
    """Steps on each side of the snapshot over which starbursts are sampled."""
    halo_mass: float
    """The lightest halo, in Msun/h."""
    mass_ratio: float
    """The lightest progenitor, as a fraction of its descendant."""
    cell: float
    """Infalling haloes share a history within this many dex of mass."""


LOCAL_REDSHIFT = 0.3
MAX_REDSHIFT = 8.0

RESOLUTIONS = {
    "low": Resolution(600, 300, 0.14, 1, 4e9, 3e-3, 0.1),
    "default": Resolution(10000, 3500, 0.07, 3, 2e9, 2e-4, 0.04),
    "high": Resolution(40000, 14000, 0.035, 6, 1e9, 1e-4, 0.01),
}
