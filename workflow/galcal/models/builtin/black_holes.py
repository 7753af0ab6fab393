"""Heating of hydrostatic haloes by their black holes. Growth in starbursts is in bursts.py."""

from galcal.models.builtin.constants import GYR, LIGHT_SPEED, MSUN
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record

EDDINGTON = 1.26e38 * GYR / (MSUN * 1e10)  # (km/s)^2 / Gyr
MAX_EDDINGTON_RATIO = 0.01
HEATING_EFFICIENCY = 0.02


@kernel
def balances_cooling(galaxy: Record, luminosity: float, dt: float) -> bool:
    """Whether the black hole can supply `luminosity`, in Msun (km/s)^2 / Gyr. If so, it grows."""
    if luminosity > MAX_EDDINGTON_RATIO * EDDINGTON * galaxy.black_hole:
        return False
    fraction = min(luminosity * dt / (HEATING_EFFICIENCY * LIGHT_SPEED**2 * galaxy.hot), 1.0)
    galaxy.black_hole += fraction * galaxy.hot
    galaxy.black_hole_metals += fraction * galaxy.hot_metals
    galaxy.hot *= 1 - fraction
    galaxy.hot_metals *= 1 - fraction
    return True
