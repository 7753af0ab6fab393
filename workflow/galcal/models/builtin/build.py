"""Build the forest of one snapshot."""

import numpy as np
from astropy import units
from dust_extinction.parameter_averages import G23

from galcal.arrays import Array
from galcal.models.builtin import haloes, orbits, trees
from galcal.models.builtin.constants import WAVELENGTHS
from galcal.models.builtin.forest import Forest
from galcal.models.builtin.records import ROW, STEP
from galcal.models.builtin.resolution import Resolution
from galcal.problem.cosmology import Cosmology


def build_forest(
    redshift: float, resolution: Resolution, cosmology: Cosmology, seed: int
) -> Forest:
    """Each redshift and each seed, positive or negative, has its own random numbers."""
    rng = np.random.default_rng([round(redshift * 1e6), int(seed < 0), abs(seed)])
    universe = cosmology.for_colossus()
    edges = trees.step_edges(redshift, resolution)
    # A halo keeps, throughout a step, the mass that it has half way through.
    middles = np.sqrt((1 + edges[1:]) * (1 + edges[:-1])) - 1
    times = universe.age(edges)
    snapshot = len(middles) - resolution.window - 1

    levels = trees.grow(universe, middles, resolution, rng)
    described = haloes.describe(levels, middles, times, cosmology, rng)
    satellites, infalls, mergers = orbits.follow(levels, described, times, snapshot, rng)

    steps = np.zeros(len(levels), STEP)
    steps["start"], steps["end"] = times[snapshot + 1] - times[:-1], times[snapshot + 1] - times[1:]
    steps["haloes"] = [len(level.mass) for level in levels]
    window = steps[-2 * resolution.window :]
    window["sampling"] = 1 / (window["start"][0] - window["end"][-1])
    return Forest(
        steps,
        np.concatenate(described).astype(described[0].dtype),
        satellites,
        infalls,
        mergers,
        _rows(described[snapshot], satellites[satellites["weight"] > 0], rng),
        G23(Rv=3.1)(np.array(WAVELENGTHS) * units.micron),
    )


def _rows(centrals: Array, satellites: Array, rng: np.random.Generator) -> Array:
    weight = np.append(centrals["weight"], satellites["weight"])
    halo_mass = np.append(centrals["mass"], satellites["halo_mass"])
    cos_inclination = (rng.random() + np.arange(len(weight)) * np.sqrt(6)) % 1
    return np.rec.fromarrays([weight, halo_mass, cos_inclination], ROW).view(np.ndarray)
