"""Re-emission of absorbed starlight as an optically thin modified black body."""

from functools import lru_cache

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.constants import BOLTZMANN, LIGHT_SPEED, LSUN, MSUN, PLANCK

OPACITY, OPACITY_WAVELENGTH = 140.0, 30.0  # cm^2 per gram of metals, at this many micron
BREAK_WAVELENGTH = 100.0
_LIGHT_SPEED = 1e5 * LIGHT_SPEED
_TEMPERATURES = np.geomspace(1, 3000, 120)
_WAVELENGTHS = np.geomspace(0.1, 1e5, 200)


def _emissivity(wavelength: Array | float, temperature: Array, slope: float) -> Array:
    """4 pi kappa B_nu in erg/s/Hz per Msun of metals. `slope` is kappa's beyond the break."""
    opacity = OPACITY * (wavelength / OPACITY_WAVELENGTH) ** -2
    opacity = opacity * np.maximum(wavelength / BREAK_WAVELENGTH, 1) ** (2 - slope)
    frequency = 1e4 * _LIGHT_SPEED / wavelength
    x = np.minimum(PLANCK * frequency / (BOLTZMANN * temperature), 600)
    return 8 * np.pi * MSUN * opacity * PLANCK * frequency**3 / _LIGHT_SPEED**2 / np.expm1(x)


@lru_cache(maxsize=4)
def _log_power(slope: float) -> Array:
    """ln of the Lsun that one Msun of metals radiates at each of the temperatures."""
    spectra = _emissivity(_WAVELENGTHS, _TEMPERATURES[:, None], slope)
    power = np.trapezoid(spectra * 1e4 * _LIGHT_SPEED / _WAVELENGTHS, np.log(_WAVELENGTHS))
    return np.log(power / LSUN)


def dust_temperature(absorbed: Array, metals: Array, slope: float) -> Array:
    """The temperature in K at which `metals`, in Msun, radiate the `absorbed` Lsun."""
    log_power = np.log(np.maximum(absorbed, 1e-30) / np.maximum(metals, 1e-30))
    return np.exp(np.interp(log_power, _log_power(slope), np.log(_TEMPERATURES)))


def dust_luminosity(absorbed: Array, metals: Array, slope: float, wavelengths: Array) -> Array:
    """L_nu in erg/s/Hz, of shape (wavelength, rows), at rest-frame wavelengths in micron."""
    temperature = dust_temperature(absorbed, metals, slope)
    return metals * _emissivity(wavelengths[:, None], temperature, slope)
