"""Radiative cooling of the hot halo: isothermal gas with density ~ 1 / (r^2 + r_core^2)."""

import math

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin import constants as c
from galcal.models.builtin.black_holes import balances_cooling
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record

CORE = 0.1  # in virial radii
MEAN_PARTICLE_MASS = 0.585 * c.ATOMIC_MASS
HYDROGEN_FRACTION = 0.75
PARTICLES_PER_HYDROGEN = 2.3
# t_cool = 1.5 n k T / (n_H^2 Lambda) = COOLING_TIME V^2 / (density Lambda), with Lambda in cgs.
COOLING_TIME = (1.5 * PARTICLES_PER_HYDROGEN * MEAN_PARTICLE_MASS * 1e10 / 2) / (
    HYDROGEN_FRACTION / c.ATOMIC_MASS * c.MSUN / c.KPC**3 * c.GYR
)
FREE_FALL_GROWTH = 1.35  # dln r_ff / dln t, near the scale radius
# The gas mass inside x core radii is proportional to x - atan(x).
_X = np.linspace(0, 1 / CORE, 2000)
_ENCLOSED = _X - np.arctan(_X)
VIRIAL_ENCLOSED = float(_ENCLOSED[-1])
_RADII = np.interp(np.linspace(0, 1, 65) ** 2, _ENCLOSED / VIRIAL_ENCLOSED, _X * CORE)

# A fit to Sutherland & Dopita (1993): log10 of the height, centre and width of Gaussians in log T.
PRIMORDIAL_LINES = ((-21.708, 4.123, 0.199), (-22.466, 4.967, 0.125), (-22.543, 4.302, 0.799))
METAL_LINES = ((-20.779, 5.172, 0.277), (-21.974, 6.074, 0.218), (-21.86, 2.526, 2.496))


def virial_temperature(velocity: Array) -> Array:
    return MEAN_PARTICLE_MASS * (1e5 * velocity) ** 2 / (2 * c.BOLTZMANN)


def cooling_terms(temperature: Array) -> tuple[Array, Array]:
    """The primordial and metal terms of `cooling_function`. Gas below 1e4 K barely cools."""
    log_t = np.log10(temperature)
    primordial, metal = (
        sum(10**height * np.exp(-0.5 * ((log_t - at) / width) ** 2) for height, at, width in lines)
        for lines in (PRIMORDIAL_LINES, METAL_LINES)
    )
    bremsstrahlung = 10 ** (-22.607 + 0.462 * (log_t - 8))
    ionised = 10 ** (-16 * np.clip(4.2 - log_t, 0, 1))
    return ionised * (primordial + bremsstrahlung), ionised * metal


@kernel
def cooling_function(primordial: float, metal: float, metallicity: float) -> float:
    """Lambda per n_H^2 in erg cm^3 / s. The metal term scales as Z^(3/4)."""
    root = math.sqrt(metallicity / c.SOLAR_METALLICITY)
    return primordial + metal * root * math.sqrt(root)


@kernel
def free_fall_time(x: float) -> float:
    """From x scale radii of an NFW halo, in units of sqrt(r_s^3 / (G nfw_mass)). Good to 0.5%."""
    enclosed = math.log(1 + x) - x / (1 + x)
    return (1.163 + 0.249 / (1 + 0.531 * x)) * math.sqrt(x**3 / enclosed)


@kernel
def _radius_enclosing(fraction: float) -> float:
    """In virial radii."""
    position = min(math.sqrt(fraction) * 64, 63.999)
    i = int(position)
    return _RADII[i] + (position - i) * (_RADII[i + 1] - _RADII[i])


@kernel
def _cooling_radius(age: float, central_time: float) -> float:
    """In core radii."""
    return min(math.sqrt(age / central_time - 1), 1 / CORE)


@kernel
def _time_ratio(halo: Record, central_time: float, age: float) -> float:
    """t_cool / t_ff at the cooling radius."""
    x = _cooling_radius(age, central_time)
    unit = c.GYR_PER_CROSSING * math.sqrt(halo.scale_radius**3 / (c.G * halo.nfw_mass))
    fall_time = unit * free_fall_time(max(x * CORE * halo.radius / halo.scale_radius, 1e-4))
    return central_time * (1 + x**2) / fall_time


@kernel
def _hydrostatic_since(halo: Record, central_time: float, alpha_cool: float, dt: float) -> float:
    """The halo's age, within this step, since when t_cool / t_ff has exceeded 1 / alpha_cool.

    Finding that moment keeps results smooth in alpha_cool and insensitive to the step.
    """
    late = alpha_cool * _time_ratio(halo, central_time, halo.age)
    if late <= 1:
        return halo.age
    # The ratio is lowest at about 1.5 central cooling times, and constant once r_cool is r_vir.
    earliest = max(halo.age - dt, 1.5 * central_time)
    if earliest < halo.age:
        early = alpha_cool * _time_ratio(halo, central_time, earliest)
        if early < 1:
            latest = min(halo.age, central_time * (1 + 1 / CORE**2))
            return earliest * (latest / earliest) ** (math.log(early) / math.log(early / late))
    return max(halo.age - dt, central_time)


@kernel
def cool(galaxy: Record, halo: Record, model: Record, dt: float) -> tuple[float, float, float]:
    """Take from the hot gas what cools in a step: its mass, its metals and its mean j."""
    if halo.photoheated or galaxy.hot <= 0:
        return 0.0, 0.0, 0.0
    notional = galaxy.hot + galaxy.cooled
    metallicity = galaxy.hot_metals / galaxy.hot
    core = CORE * halo.radius
    density = notional / (4 * math.pi * core**3 * VIRIAL_ENCLOSED)
    rate = cooling_function(halo.primordial_cooling, halo.metal_cooling, metallicity)
    central_time = COOLING_TIME * halo.velocity**2 / (density * rate)
    if halo.age <= central_time:
        return 0.0, 0.0, 0.0
    age, x_fall = halo.age, halo.free_fall_radius / core
    if galaxy.black_hole > 0:
        onset = _hydrostatic_since(halo, central_time, model.alpha_cool, dt)
        if onset < age:
            x = _cooling_radius(age, central_time)
            volume = 2 * math.pi * core**3 * (math.atan(x) - x / (1 + x**2))
            luminosity = 0.75 * halo.velocity**2 * density / central_time * volume
            if balances_cooling(galaxy, luminosity, age - onset):
                if onset <= max(age - dt, central_time):
                    return 0.0, 0.0, 0.0
                x_fall *= (onset / age) ** FREE_FALL_GROWTH
                age = onset

    x = min(_cooling_radius(age, central_time), x_fall)
    inside = (x - math.atan(x)) / VIRIAL_ENCLOSED
    mass = min(notional * inside - galaxy.cooled, galaxy.hot)
    if mass <= 0:
        return 0.0, 0.0, 0.0
    radius = halo.radius * _radius_enclosing((galaxy.reached + inside) / 2)
    galaxy.reached = inside
    galaxy.hot -= mass
    galaxy.hot_metals = metallicity * galaxy.hot
    galaxy.cooled += mass
    return mass, metallicity * mass, halo.gas_j * radius
