"""Radii of discs and bulges in a halo that contracts adiabatically around them.

Dark matter that started at r0, inside which the halo's mass was M0, ends at the radius r where
r0 M0 = r (f_h M0 + baryons inside r), f_h being the fraction of mass outside the galaxy.
"""

import math

import numpy as np

from galcal.models.builtin.constants import G
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record

DISC_J = 1.19  # j / (r V_c) at the half-mass radius
DISC_GRAVITY = 0.625  # V_c^2 r / (G M) there, against 0.5 for a sphere
# Shapes for `_enclosed`: a Hernquist sphere, and nearly an exponential disc.
BULGE_SHAPE, DISC_SHAPE = 2 * (math.sqrt(2) - 1), 0.0

# The NFW mass m(x), on an even grid of (x m)^(1/4).
_X = np.geomspace(1e-5, 1e3, 4000)
_M = np.log1p(_X) - _X / (1 + _X)
_SPACING, _POINTS = 0.004, 1000
_NFW_MASS = np.interp((_SPACING * np.arange(_POINTS + 1)) ** 4, _X * _M, _M)


@kernel
def disc_mass(galaxy: Record) -> float:
    return galaxy.disc + galaxy.cold


@kernel
def bulge_mass(galaxy: Record) -> float:
    return galaxy.bulge + galaxy.burst


@kernel
def _dark_matter(galaxy: Record, halo: Record, invariant: float) -> float:
    """f_h M0 for the shell whose r0 M0 is `invariant`."""
    y = invariant / (halo.scale_radius * halo.nfw_mass)
    position = min(math.sqrt(math.sqrt(y)) / _SPACING, _POINTS - 1e-6)
    i = int(position)
    m = _NFW_MASS[i] + (position - i) * (_NFW_MASS[i + 1] - _NFW_MASS[i])
    outside = max(1 - (disc_mass(galaxy) + bulge_mass(galaxy)) / halo.mass, 0.5)
    return outside * halo.nfw_mass * m


@kernel
def _enclosed(mass: float, size: float, shape: float, radius: float) -> tuple[float, float]:
    """The mass inside `radius` of a body of half-mass radius `size`, and its slope in ln r."""
    if mass <= 0 or size <= 0:
        return 0.0, 0.0
    u = radius / size
    inverse = 1 / (u * u + shape * u + 1 - shape)
    inside = mass * u * u * inverse
    return inside, inside * (shape * u + 2 - 2 * shape) * inverse


@kernel
def _solve(
    target: float, fixed: float, mass: float, size: float, shape: float, guess: float
) -> float:
    """The r at which r (fixed + enclosed mass of another body) = target, by Newton's method."""
    radius = min(max(guess, target / (fixed + mass)), target / fixed)
    for _ in range(20):
        inside, slope = _enclosed(mass, size, shape, radius)
        change = (target - radius * (fixed + inside)) / (fixed + inside + slope)
        radius += change
        if abs(change) < 0.03 * radius:
            break
    return radius


@kernel
def size_disc(galaxy: Record, halo: Record, mass: float) -> None:
    """Set the radius and circular velocity at which a disc of `mass` has its angular momentum."""
    target = (galaxy.disc_j / DISC_J) ** 2 / G
    radius = galaxy.disc_radius
    for _ in range(10):
        previous = radius
        flattening = min((DISC_GRAVITY - 0.5) * mass * radius, 0.2 * target)
        fixed = _dark_matter(galaxy, halo, target - flattening) + DISC_GRAVITY * mass
        radius = _solve(target, fixed, bulge_mass(galaxy), galaxy.bulge_radius, BULGE_SHAPE, radius)
        if abs(radius - previous) < 0.2 * radius:
            break
    galaxy.disc_radius = radius
    galaxy.disc_velocity = galaxy.disc_j / (DISC_J * radius)


@kernel
def size_bulge(galaxy: Record, halo: Record) -> None:
    """Adjust the bulge so that it conserves r V_c."""
    target = galaxy.bulge_j**2 / G
    galaxy.bulge_dark = _dark_matter(galaxy, halo, target)
    fixed = galaxy.bulge_dark + bulge_mass(galaxy) / 2
    galaxy.bulge_radius = _solve(
        target, fixed, disc_mass(galaxy), galaxy.disc_radius, DISC_SHAPE, galaxy.bulge_radius
    )
    galaxy.bulge_velocity = galaxy.bulge_j / galaxy.bulge_radius


@kernel
def place_bulge(galaxy: Record, halo: Record, radius: float) -> None:
    """Put a new bulge in equilibrium at `radius`."""
    disc, _ = _enclosed(disc_mass(galaxy), galaxy.disc_radius, DISC_SHAPE, radius)
    baryons = bulge_mass(galaxy) / 2 + disc
    dark = galaxy.bulge_dark
    for _ in range(30):
        previous = dark
        dark = _dark_matter(galaxy, halo, radius * (dark + baryons))
        if abs(dark - previous) < 0.005 * (dark + baryons):
            break
    galaxy.bulge_radius, galaxy.bulge_dark = radius, dark
    galaxy.bulge_velocity = math.sqrt(G * (dark + baryons) / radius)
    galaxy.bulge_j = radius * galaxy.bulge_velocity
