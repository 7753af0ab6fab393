"""Starbursts: gas in the bulge that declines exponentially, feeding stars and the black hole."""

import math
from typing import NamedTuple

from galcal.arrays import Array
from galcal.models.builtin.constants import GYR_PER_CROSSING, LIGHTS
from galcal.models.builtin.feedback import mass_loading
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record
from galcal.models.builtin.starlight import Population, add_light

DYNAMICAL_TIMES = 20.0
# A burst is followed in pieces of half an e-folding time. The last uses up all the gas.
PIECE, PIECES = 0.5, 9
FAINTEST_SAMPLE = 3e6  # Msun/Gyr; discs far outnumber fainter bursts


class BurstLog(NamedTuple):
    """Room for BURST_SAMPLE records, and an array of one element that counts them."""

    samples: Array
    used: Array


@kernel
def ignite(galaxy: Record, model: Record) -> None:
    """Start the burst anew with the gas now in the bulge."""
    dynamical_time = GYR_PER_CROSSING * galaxy.bulge_radius / galaxy.bulge_velocity
    galaxy.burst_timescale = max(DYNAMICAL_TIMES * dynamical_time, model.tau_star_min_burst)
    galaxy.burst_loading = mass_loading(galaxy.bulge_velocity, model.vhotburst, model)
    sink = (1 - model.burst_recycled) * (1 + model.F_SMBH) + galaxy.burst_loading
    galaxy.burst_efold = galaxy.burst_timescale / sink
    galaxy.burst_age = 0.0


@kernel
def advance_burst(
    galaxy: Record,
    start: float,
    end: float,
    model: Record,
    population: Population,
    log: BurstLog,
    watch: tuple[float, float, float],
) -> None:
    """Run a burst between two times before the snapshot.

    `watch` holds a number density per Gyr, the host's mass and a phase. If the first is positive,
    each piece is logged at that phase of the way through it.
    """
    sampling, halo_mass, phase = watch
    while galaxy.burst > 0 and start - end > 1e-12:
        length = PIECE * galaxy.burst_efold
        piece = int(galaxy.burst_age / length + 1e-6)
        remaining = (piece + 1) * length - galaxy.burst_age
        dt = min(remaining, start - end)
        if sampling > 0 and galaxy.burst > FAINTEST_SAMPLE * galaxy.burst_timescale:
            _record(galaxy, phase * dt, model, log, sampling * dt, halo_mass)
        finished = piece >= PIECES - 1 and dt == remaining
        formed, metallicity = _consume(galaxy, dt, finished, model)
        add_light(galaxy.burst_light, population, metallicity, start - dt, start, formed / dt, 0.0)
        start -= dt
        if finished:
            for band in range(LIGHTS):
                galaxy.bulge_light[band] += galaxy.burst_light[band]
                galaxy.burst_light[band] = 0.0


@kernel
def _gas_after(galaxy: Record, dt: float, model: Record) -> tuple[float, float]:
    left = math.exp(-dt / galaxy.burst_efold)
    made = model.burst_yield * galaxy.burst * dt / galaxy.burst_timescale
    return galaxy.burst * left, (galaxy.burst_metals + made) * left


@kernel
def _consume(galaxy: Record, dt: float, finished: bool, model: Record) -> tuple[float, float]:
    """Return the mass of stars formed, and their metallicity."""
    gas, metals = (0.0, 0.0) if finished else _gas_after(galaxy, dt, model)
    used = galaxy.burst - gas
    formed = used * galaxy.burst_efold / galaxy.burst_timescale
    used_metals = max(galaxy.burst_metals + model.burst_yield * formed - metals, 0.0)
    metallicity = used_metals / max(used, 1e-300)
    stars, ejected = (1 - model.burst_recycled) * formed, galaxy.burst_loading * formed
    galaxy.burst, galaxy.burst_metals = gas, metals
    galaxy.burst_age += dt
    galaxy.burst_formed += formed
    galaxy.formed += formed
    galaxy.bulge += stars
    galaxy.bulge_metals += stars * metallicity
    galaxy.black_hole += model.F_SMBH * stars
    galaxy.black_hole_metals += model.F_SMBH * stars * metallicity
    galaxy.ejected += ejected
    galaxy.ejected_metals += ejected * metallicity
    return formed, metallicity


@kernel
def _record(
    galaxy: Record, delay: float, model: Record, log: BurstLog, weight: float, halo_mass: float
) -> None:
    sample = log.samples[log.used[0]]
    log.used[0] += 1
    sample.gas, sample.metals = _gas_after(galaxy, delay, model)
    sample.weight, sample.halo_mass, sample.radius = weight, halo_mass, galaxy.bulge_radius
    sample.sfr = sample.gas / galaxy.burst_timescale
    sample.efold, sample.age = galaxy.burst_efold, galaxy.burst_age + delay
