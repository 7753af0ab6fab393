"""Absorption of starlight by birth clouds and by a diffuse disc of dust."""

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.constants import HALF_MASS_RADIUS, SOLAR_METALLICITY, TINY
from galcal.models.builtin.records import Record
from galcal.models.builtin.starlight import Population

DEPTH_PER_METALS = 0.043e-6 / SOLAR_METALLICITY  # V-band optical depth per Msun / kpc^2 of metals
CLOUD_COLUMN = 3 * 1e6 / (4 * np.pi * 0.016**2)  # centre to edge: 1e6 Msun within 16 pc
PROJECTED_BULGE = 0.75  # projected over three-dimensional half-mass radius
# Gauss-Legendre points in cos i, of equal weight.
MEAN_INCLINATIONS = (0.2113, 0.7887)


def inclinations(count: int, first: float) -> Array:
    """cos i, spread evenly over any run of neighbours."""
    turns = first + np.arange(count) * np.sqrt(6)
    return turns - np.floor(turns)


def still_in_clouds(population: Population, model: Record) -> Population:
    """The light of the stars inside clouds, which they leave between one and two escape times."""
    escape_time = model["tesc"] if model["fcloud"] > 0 else 0.0
    time = np.minimum(population.age_edges, 2 * escape_time)
    inside = time - np.maximum(time - escape_time, 0) ** 2 / max(2 * escape_time, 1e-30)
    fraction = np.diff(inside) / np.diff(population.age_edges)
    return population._replace(light=population.light * fraction[:, None])


def _by_band(rows: Array, bands: Array) -> Array:
    """The outer product, with each band contiguous, which numpy works through much faster."""
    return np.outer(bands, rows).T


def cloud_absorption(metallicity: Array, extinction: Array) -> Array:
    """The absorbed fraction of light made inside a cloud, of shape (rows, band)."""
    return 1 - np.exp(_by_band(-DEPTH_PER_METALS * CLOUD_COLUMN * metallicity, extinction))


def central_depth(metals: Array, radius: Array, model: Record) -> Array:
    """The face-on V-band optical depth of diffuse dust through an exponential disc's centre."""
    length = radius / HALF_MASS_RADIUS + TINY
    return DEPTH_PER_METALS * (1 - model["fcloud"]) * metals / (2 * np.pi * length**2)


def bulge_size(bulge_radius: Array, disc_radius: Array) -> Array:
    """The bulge's effective radius in scale lengths of the disc, from their half-mass radii."""
    return HALF_MASS_RADIUS * PROJECTED_BULGE * bulge_radius / (disc_radius + TINY)


def _opacity(depth: Array, extinction: Array) -> Array:
    return _by_band(depth**1.34, extinction**1.26)


def disc_transmission(depth: Array, extinction: Array, cos_i: Array | float) -> Array:
    """For stars mixed with the dust, of shape (rows, band): a fit to Ferrara et al. (1999)."""
    return 1 / np.sqrt(1 + _opacity(depth / (0.484 + 8.961 * cos_i), extinction))


def bulge_transmission(depth: Array, extinction: Array, cos_i: Array | float, size: Array) -> Array:
    """The same for a bulge whose effective radius is `size` scale lengths of the disc."""
    size = np.clip(size, 0.1, 1.6)
    unobscured = (0.925 * size / (size + 1.218))[:, None]
    slant = depth / ((0.438 + 2.92 * cos_i) * (1 + 0.599 * size))
    return unobscured + (1 - unobscured) / (1 + _opacity(slant, extinction))
