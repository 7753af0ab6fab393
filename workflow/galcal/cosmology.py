"""Flat Lambda-CDM distances. Lengths are in Mpc/h, so h cancels from fluxes.

Every round of a campaign needs these, and importing astropy's cosmology takes longer than the
rest of the job. The tests compare the two.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from galcal.arrays import Array

HUBBLE_DISTANCE = 2997.92458
CM_PER_MPC = 3.0856775814913673e24
STERADIAN_PER_DEG2 = (np.pi / 180) ** 2


@dataclass(frozen=True)
class Cosmology:
    """The defaults are those of P-Millennium (Baugh et al. 2019)."""

    omega_m: float = 0.307
    omega_b: float = 0.0482519
    h: float = 0.6777
    sigma8: float = 0.8288
    n_s: float = 0.9611

    def expansion_rate(self, z: Array | float) -> Array:
        """H(z) / H0."""
        return np.sqrt(self.omega_m * (1 + np.asarray(z)) ** 3 + 1 - self.omega_m)

    def comoving_distance(self, z: Array | float) -> Array:
        nodes, weights = np.polynomial.legendre.leggauss(32)
        half = np.asarray(z) / 2
        integrand = 1 / self.expansion_rate(half[..., None] * (nodes + 1))
        return HUBBLE_DISTANCE * half * (integrand @ weights)

    def volume_element(self, z: Array | float) -> Array:
        """dV/dz in (Mpc/h)^3 per square degree."""
        depth = HUBBLE_DISTANCE / self.expansion_rate(z)
        return self.comoving_distance(z) ** 2 * depth * STERADIAN_PER_DEG2

    def flux_sphere(self, z: Array | float) -> Array:
        """4 pi d_L^2 in (cm/h)^2: flux times this is luminosity in h^-2 units."""
        return 4 * np.pi * ((1 + np.asarray(z)) * self.comoving_distance(z) * CM_PER_MPC) ** 2

    def for_colossus(self) -> Any:
        """Make this the current cosmology of colossus, and return that."""
        from colossus.cosmology.cosmology import setCosmology

        densities = {"Om0": self.omega_m, "Ob0": self.omega_b, "relspecies": False}
        spectrum = {"sigma8": self.sigma8, "ns": self.n_s}
        return setCosmology(
            "galcal", flat=True, H0=100 * self.h, persistence="", **densities, **spectrum
        )
