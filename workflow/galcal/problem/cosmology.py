"""Flat Lambda-CDM, from colossus. Lengths are in Mpc/h, so h cancels from fluxes."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev

from galcal.arrays import Array

CM_PER_MPC = 3.0856775814913673e24
STERADIAN_PER_DEG2 = (np.pi / 180) ** 2
DOMAIN = (0.0, float(np.log1p(40)))
"""Of the series in ln(1 + z)."""
DEGREE = 32


@dataclass(frozen=True)
class Distances:
    """colossus's comoving distance as a Chebyshev series, so that jobs need not import it."""

    coefficients: tuple[float, ...]

    def comoving_distance(self, z: Array | float) -> Array:
        return np.asarray(Chebyshev(self.coefficients, DOMAIN)(np.log1p(z)))

    def volume_element(self, z: Array | float) -> Array:
        """dV/dz in (Mpc/h)^3 per square degree."""
        depth = Chebyshev(self.coefficients, DOMAIN).deriv()(np.log1p(z)) / (1 + np.asarray(z))
        return self.comoving_distance(z) ** 2 * depth * STERADIAN_PER_DEG2

    def flux_sphere(self, z: Array | float) -> Array:
        """4 pi d_L^2 in (cm/h)^2: flux times this is luminosity in h^-2 units."""
        return 4 * np.pi * ((1 + np.asarray(z)) * self.comoving_distance(z) * CM_PER_MPC) ** 2


@dataclass(frozen=True)
class Cosmology:
    """The defaults are those of P-Millennium (Baugh et al. 2019)."""

    omega_m: float = 0.307
    omega_b: float = 0.0482519
    h: float = 0.6777
    sigma8: float = 0.8288
    n_s: float = 0.9611

    @property
    def distances(self) -> Distances:
        return _distances(self)

    def for_colossus(self) -> Any:
        """Make this the current cosmology of colossus, and return that."""
        from colossus.cosmology.cosmology import setCosmology

        densities = {"Om0": self.omega_m, "Ob0": self.omega_b, "relspecies": False}
        spectrum = {"sigma8": self.sigma8, "ns": self.n_s}
        return setCosmology(
            "galcal", flat=True, H0=100 * self.h, persistence="", **densities, **spectrum
        )


@cache
def _distances(cosmology: Cosmology) -> Distances:
    universe = cosmology.for_colossus()
    series = Chebyshev.interpolate(
        lambda log_z: universe.comovingDistance(0.0, np.expm1(log_z)), DEGREE, DOMAIN
    )
    return Distances(tuple(map(float, series.coef)))
