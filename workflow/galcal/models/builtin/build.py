"""Build the forest of one snapshot."""

from functools import cache

import numpy as np
from astropy import units
from colossus.cosmology import cosmology as colossus
from dust_extinction.parameter_averages import G23

from galcal.arrays import Array
from galcal.models.builtin import haloes, orbits, trees
from galcal.models.builtin.attenuation import inclinations
from galcal.models.builtin.constants import EPOCHS, WAVELENGTHS
from galcal.models.builtin.forest import Forest
from galcal.models.builtin.records import ROW, STEP
from galcal.models.builtin.resolution import Resolution
from galcal.problem.cosmology import Cosmology


def build_forest(
    redshift: float, resolution: Resolution, cosmology: Cosmology, seed: int
) -> Forest:
    """Each redshift and each seed, positive or negative, has its own random numbers."""
    rng = np.random.default_rng([round(redshift * 1e6), int(seed < 0), abs(seed)])
    universe = _universe(cosmology)
    colossus.setCurrent(universe)
    resolution = resolution.at(redshift)
    edges = trees.step_edges(redshift, resolution)
    # A halo keeps, throughout a step, the mass that it has half way through.
    middles = np.sqrt((1 + edges[1:]) * (1 + edges[:-1])) - 1
    times = universe.age(edges)
    snapshot = len(middles) - resolution.window - 1
    epochs = snapshot + resolution.window // (EPOCHS // 2) * (np.arange(EPOCHS) - EPOCHS // 2)

    levels = trees.grow(universe, redshift, middles, resolution, rng)
    described = haloes.describe(levels, middles, times, cosmology, rng)
    satellites, infalls, mergers = orbits.follow(levels, described, times, epochs, rng)

    steps = np.zeros(len(levels), STEP)
    steps["start"], steps["end"] = times[snapshot + 1] - times[:-1], times[snapshot + 1] - times[1:]
    steps["haloes"] = [len(level.mass) for level in levels]
    steps["epoch"] = -1
    steps["epoch"][epochs] = np.arange(EPOCHS)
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


@cache
def _universe(cosmology: Cosmology) -> colossus.Cosmology:
    """Kept, because its tables take longer to make than a small forest."""
    return cosmology.for_colossus()


def _rows(centrals: Array, satellites: Array, rng: np.random.Generator) -> Array:
    weight = np.append(centrals["weight"], satellites["weight"])
    halo_mass = np.append(centrals["mass"], satellites["halo_mass"])
    cos_inclination = inclinations(len(weight), rng.random())
    return np.rec.fromarrays([weight, halo_mass, cos_inclination], ROW).view(ROW, np.ndarray)
