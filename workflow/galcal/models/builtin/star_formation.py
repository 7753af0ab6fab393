"""Star formation and enrichment in discs, with the pressure law of Blitz & Rosolowsky (2006)."""

import math

import numpy as np

from galcal.models.builtin import constants as c
from galcal.models.builtin.feedback import mass_loading
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record
from galcal.models.builtin.starlight import Population, add_light

GAS_DISPERSION = 10.0
FLATTENING = 7.3  # scale length over stellar scale height
PRESSURE_UNIT = 1.7e4 * c.BOLTZMANN / (1e10 * c.MSUN / c.KPC**3)
PRESSURE_SLOPE = 0.8

# The molecular fraction of a disc whose pressure falls as exp(-2x), against ln of its pressure at
# x = PIVOT scale lengths. At that radius the table also suits the shallower stellar term.
PIVOT = 0.9
_LOWEST, _SPACING, _POINTS = -30.0, 0.1, 500
_X = np.linspace(0.025, 15, 300)
_LOG_PRESSURE = _LOWEST + _SPACING * np.arange(_POINTS + 1)
_RATIO = np.exp(PRESSURE_SLOPE * (_LOG_PRESSURE[:, None] - 2 * (_X - PIVOT)))
_MOLECULAR = np.average(_RATIO / (1 + _RATIO), axis=1, weights=_X * np.exp(-_X))


@kernel
def molecular_fraction(gas: float, stars: float, radius: float) -> float:
    """Of an exponential disc with half-mass radius `radius`."""
    length = radius / c.HALF_MASS_RADIUS
    per_area = math.exp(-PIVOT) / (2 * math.pi * length**2)
    dispersion = math.sqrt(math.pi * c.G * length / FLATTENING * stars * per_area)
    weight = gas + stars * GAS_DISPERSION / max(dispersion, GAS_DISPERSION)
    pressure = math.pi / 2 * c.G * gas * weight * per_area**2 / PRESSURE_UNIT
    position = min(max((math.log(pressure) - _LOWEST) / _SPACING, 0.0), _POINTS - 1e-6)
    i = int(position)
    return _MOLECULAR[i] + (position - i) * (_MOLECULAR[i + 1] - _MOLECULAR[i])


@kernel
def _decay(x: float) -> tuple[float, float, float]:
    """exp(-x), and the mean gas over a step of x e-folds per unit of initial and accreted gas."""
    left = math.exp(-x)
    if x < 1e-4:
        return left, 1 - x / 2, 0.5 - x / 6
    initial = (1 - left) / x
    return left, initial, (1 - initial) / x


@kernel
def form_stars(
    galaxy: Record,
    accreted: float,
    accreted_metals: float,
    fountain: float,
    step: Record,
    model: Record,
    population: Population,
) -> float:
    """Advance a disc by one step, exactly for a constant accretion rate and molecular fraction.

    The molecular fraction is that of the step's mean gas mass, which keeps long steps stable.
    The fraction `fountain` of the ejected gas returns and cools again within the step. Returns the
    gas accreted, including that.
    """
    dt = step.start - step.end
    locked = 1 - model.disc_recycled
    sink = locked + mass_loading(galaxy.disc_velocity, model.vhotdisk, model)
    again = fountain * (sink - locked) / sink
    gas = galaxy.cold if galaxy.cold > 0.01 * accreted else accreted / 4
    stars = galaxy.disc + locked * galaxy.disc_sfr * dt / 2
    for _ in range(12):
        molecular = molecular_fraction(gas, stars, galaxy.disc_radius)
        efficiency = model.nu_sf * molecular * dt
        left, of_initial, of_accreted = _decay(sink * efficiency)
        gain = 1 / (1 - again * (1 - of_initial))
        inflow = gain * (accreted + again * galaxy.cold * (1 - left))
        mean = galaxy.cold * of_initial + inflow * of_accreted
        slope = 1.2 * (1 - molecular)  # roughly dln molecular / dln gas
        stiffness = slope * max(1 - mean / (galaxy.cold + inflow / 2), 0.0)
        if abs(mean - gas) * slope < 0.05 * gas:
            break
        gas *= (mean / gas) ** (1 / (1 + stiffness))

    formed = efficiency * mean
    surviving = galaxy.cold * left + inflow * (of_initial - left) / (sink * efficiency)
    kept = galaxy.cold_metals * left + model.disc_yield * efficiency * surviving
    lost = max(galaxy.cold_metals + model.disc_yield * formed - kept, 0.0)
    metal_inflow = gain * (accreted_metals + again * lost)
    metallicity = (lost + metal_inflow * (1 - of_initial)) / (sink * formed)
    ejected = (1 - fountain) * (sink - locked) * formed

    galaxy.cold = galaxy.cold * left + inflow * of_initial
    galaxy.cold_metals = kept + metal_inflow * of_initial
    galaxy.formed += formed
    galaxy.disc += locked * formed
    galaxy.disc_metals += locked * formed * metallicity
    galaxy.ejected += ejected
    galaxy.ejected_metals += ejected * metallicity
    galaxy.disc_sfr, galaxy.molecular_fraction = formed / dt, molecular
    add_light(galaxy.disc_light, population, metallicity, step.end, step.start, formed / dt, 0.0)
    return inflow
