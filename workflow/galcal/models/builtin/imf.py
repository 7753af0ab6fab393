"""Initial mass functions. The slope sets the light, recycled fraction and yield together."""

from functools import cache
from typing import NamedTuple

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.source import POPULATIONS
from galcal.models.builtin.starlight import Population


class Imf(NamedTuple):
    population: Population
    recycled: float
    metal_yield: float


@cache
def _stored(name: str) -> Array:
    with h5py.File(POPULATIONS, locking=False) as file:
        return np.asarray(file[name], dtype=float)


def _population(light: Array) -> Population:
    return Population(light, _stored("metallicity"), _stored("age_edges"))


def named_imf(name: str) -> Imf:
    """`kennicutt` or `chabrier`."""
    light, recycled, metal_yield = (_stored(f"{name}/{x}") for x in ("light", "recycled", "yield"))
    return Imf(_population(light), float(recycled), float(metal_yield))


def power_law_imf(slope: float) -> Imf:
    """dN/dln m ~ m^-slope from 0.1 to 100 Msun."""
    slopes = _stored("power_law/light_slope")
    weights = [np.interp(slope, slopes, unit) for unit in np.eye(len(slopes))]
    light = np.exp(np.average(np.log(_stored("power_law/light")), axis=0, weights=weights))
    recycled, metal_yield = (
        float(np.interp(slope, _stored("power_law/slope"), _stored(f"power_law/{name}")))
        for name in ("recycled", "yield")
    )
    return Imf(_population(light), recycled, metal_yield)
