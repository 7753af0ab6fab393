"""How finely each setting samples haloes and time."""

from typing import NamedTuple

LOCAL_REDSHIFT, EARLY_REDSHIFT, MAX_REDSHIFT = 0.3, 3.0, 15.0


class Resolution(NamedTuple):
    local_trees: int
    """Trees of a snapshot below LOCAL_REDSHIFT, where luminosity functions reach dwarfs."""
    distant_trees: int
    early_trees: int
    """Those of a snapshot beyond EARLY_REDSHIFT."""
    step: float
    """The longest time step, in ln(1 + z)."""
    shortest_step: float
    """That around the snapshot."""
    window: int
    """Steps on each side of the snapshot over which bursts are sampled; a multiple of three."""
    halo_mass: float
    """The lightest halo, in Msun/h."""
    mass_ratio: float
    """The lightest progenitor, as a fraction of its descendant."""
    cell: float
    """Infalling haloes share a history within this many dex of mass."""

    def at(self, redshift: float) -> "Resolution":
        """For one snapshot.

        Early haloes grow by a fixed factor per unit of redshift, and are lighter at a given
        circular velocity. So beyond EARLY_REDSHIFT, the step is fixed in z and the lightest halo
        in velocity.
        """
        scale = min((1 + EARLY_REDSHIFT) / (1 + redshift), 1.0)
        return self._replace(
            step=self.step * scale,
            shortest_step=self.shortest_step * scale,
            halo_mass=self.halo_mass * scale**1.5,
        )


RESOLUTIONS = {
    "low": Resolution(600, 300, 200, 0.14, 0.0245, 3, 4e9, 3e-3, 0.1),
    "default": Resolution(10000, 3500, 2000, 0.07, 0.0245, 3, 2e9, 2e-4, 0.04),
    "high": Resolution(40000, 14000, 8000, 0.035, 0.01225, 6, 1e9, 1e-4, 0.01),
}
