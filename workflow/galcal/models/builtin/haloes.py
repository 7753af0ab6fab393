"""The structure of haloes, none of which depends on the parameters.

A halo forms when it first appears and whenever its mass has doubled. Its circular velocity,
concentration and spin are held from one formation to the next.
"""

import numpy as np
from colossus.halo import concentration, mass_so
from scipy.special import ndtri

from galcal.arrays import Array
from galcal.models.builtin.constants import GYR_PER_CROSSING, G
from galcal.models.builtin.cooling import cooling_terms, free_fall_time, virial_temperature
from galcal.models.builtin.records import HALO
from galcal.models.builtin.trees import Level
from galcal.problem.cosmology import Cosmology

SPIN_MEDIAN, SPIN_SCATTER, SPIN_MAX = 0.039, 0.53, 0.2
# Gas at radius r has j = GAS_J * spin * V_vir * r, which averages to the halo's own.
GAS_J = 1.36 / 0.56
REIONISATION_REDSHIFT, PHOTOHEATING_VELOCITY = 10.0, 30.0
# The range of the fit of Dutton & Maccio (2014). Beyond it, dwarfs' concentrations fall below one.
CONCENTRATION_REDSHIFTS = (0.0, 5.0)
# In scale radii, and the time to fall from each.
FALL_RADII = np.geomspace(1e-3, 100, 500)
FALL_TIMES = np.array([free_fall_time(radius) for radius in FALL_RADII])
# Multiples of these fill the unit interval evenly, and independently of each other.
IRRATIONALS = np.sqrt([5, 2, 3, 7, 11, 13, 19, 23, 29, 31, 41, 43, 47, 53, 59, 61])


def nfw_mass(x: Array) -> Array:
    """m(x): the mass inside x scale radii, in units of 4 pi rho_s r_s^3."""
    return np.log1p(x) - x / (1 + x)


def describe(
    levels: list[Level],
    redshifts: Array,
    times: Array,
    cosmology: Cosmology,
    rng: np.random.Generator,
) -> list[Array]:
    """HALO records for each level. `times` are the edges of the steps, in Gyr."""
    branches = max(level.branch.max(initial=0) for level in levels) + 1
    # By branch: the values at the last formation, and the mass whose baryons it already holds.
    mass_then, time_then, velocity, nfw_c, held = np.zeros((5, branches))
    described = []
    for k, (level, z) in enumerate(zip(levels, redshifts, strict=True)):
        haloes, branch = np.zeros(len(level.mass), HALO), level.branch
        mass = level.mass / cosmology.h
        formed = mass > 2 * mass_then[branch]
        fresh = branch[formed]
        # The mass doubled within the step, overshooting by about half of its largest merger.
        largest = np.zeros(len(mass))
        np.maximum.at(largest, level.host, levels[k - 1].mass[level.donor] / cosmology.h)
        doubled = np.minimum(mass, 2 * mass_then[branch] + largest / 2)
        mass_then[fresh] = np.where(mass_then[branch] > 0, doubled, mass)[formed]
        time_then[fresh] = times[k]
        radius = mass_so.M_to_R(level.mass[formed], z, "vir") / cosmology.h
        velocity[fresh] = np.sqrt(G * mass[formed] / radius)
        fitted = np.clip(z, *CONCENTRATION_REDSHIFTS)
        nfw_c[fresh] = concentration.modelDutton14(level.mass[formed], fitted, "vir")[0]

        infalling = level.count * held[levels[k - 1].branch[level.donor]]
        inherited = held[branch] + np.bincount(level.host, infalling, len(mass))
        held[branch] = np.maximum(mass, inherited)
        haloes["baryons"] = (held[branch] - inherited) * cosmology.omega_b / cosmology.omega_m

        haloes["mass"], haloes["weight"], haloes["branch"] = mass, level.weight, branch
        haloes["formed"], haloes["age"] = formed, times[k + 1] - time_then[branch]
        haloes["infalls"] = np.bincount(level.host, minlength=len(mass))
        haloes["phase"] = rng.random(len(mass))
        _add_structure(haloes, velocity[branch], nfw_c[branch], z)
        described.append(haloes)
    _add_spins(described, branches, rng)
    return described


def _add_structure(haloes: Array, velocity: Array, nfw_c: Array, redshift: float) -> None:
    haloes["velocity"] = velocity
    haloes["radius"] = G * haloes["mass"] / velocity**2
    haloes["scale_radius"] = scale = haloes["radius"] / nfw_c
    haloes["nfw_mass"] = haloes["mass"] / nfw_mass(nfw_c)
    unit = GYR_PER_CROSSING * np.sqrt(scale**3 / (G * haloes["nfw_mass"]))
    haloes["free_fall_radius"] = scale * np.interp(haloes["age"] / unit, FALL_TIMES, FALL_RADII)
    terms = cooling_terms(virial_temperature(velocity))
    haloes["primordial_cooling"], haloes["metal_cooling"] = terms
    haloes["photoheated"] = (velocity < PHOTOHEATING_VELOCITY) & (redshift < REIONISATION_REDSHIFT)


def _add_spins(described: list[Array], branches: int, rng: np.random.Generator) -> None:
    """Log-normal spins, spread evenly over branches of neighbouring mass."""
    offsets = rng.random(len(IRRATIONALS))
    later_formations = np.zeros(branches, dtype=int)
    for haloes in reversed(described):
        branch = haloes["branch"]
        epoch = later_formations[branch] % len(IRRATIONALS)
        quantile = (offsets[epoch] + branch * IRRATIONALS[epoch]) % 1
        spin = np.minimum(SPIN_MEDIAN * np.exp(SPIN_SCATTER * ndtri(quantile)), SPIN_MAX)
        haloes["gas_j"] = GAS_J * spin * haloes["velocity"]
        later_formations[branch] += haloes["formed"]
