"""Reduce a full grid of simple stellar populations to the file that the built-in model ships.

    python tools/reduce_ssp_grid.py SSP_GRID.h5 RECYCLING_YIELD.csv OUTPUT.h5

The spectra become three filters, six broad bands, the ionising rate and the ultraviolet continuum,
each averaged over bins of age. The attributes of the full grid, which give its method and
citations, are carried over.
"""

import argparse
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from astropy import constants, units
from scipy.integrate import cumulative_trapezoid

from galcal.arrays import Array
from galcal.files import FORMAT
from galcal.models.builtin.constants import LSUN

FILTERS = ("ukirt_K", "sdss_r", "sdss_i")
BROAD_EDGES = (912, 2000, 4000, 8000, 16000)  # Angstrom
ULTRAVIOLET = (1450, 1550)  # Angstrom
AGE_EDGES = np.append(0, np.geomspace(1e-3, 14.2, 32))  # Gyr


def bands(grid: h5py.File) -> Array:
    """Light per Msun formed, of shape (IMF, metallicity, age, band)."""
    names = list(grid["band_name"].asstr())
    filters = 10 ** (-0.4 * grid["mag_ab"][()][..., [names.index(name) for name in FILTERS]])
    starts = np.append(0, np.searchsorted(grid["wavelength"], BROAD_EDGES))
    broad = np.add.reduceat(grid["luminosity_bin"][()].astype(float), starts, axis=-1)
    ionising = 10 ** (grid["log_q_h"][()].astype(float)[..., None] - 46)
    return np.concatenate([filters, broad, ionising, ultraviolet(grid)[..., None]], axis=-1)


def ultraviolet(grid: h5py.File) -> Array:
    """10^(-0.4 M_AB) of the mean L_nu over the spectral bins centred within ULTRAVIOLET."""
    first, last = np.searchsorted(grid["wavelength"], ULTRAVIOLET)
    blue, red = constants.c / (grid["wavelength_edges"][[first, last]] * units.AA)
    luminosity = grid["luminosity_bin"][..., first:last].sum(axis=-1, dtype=float) * LSUN
    flux = luminosity * units.erg / units.s / (blue - red) / (4 * np.pi * (10 * units.pc) ** 2)
    return flux.to_value(units.ABflux)


def age_averages(log_age: Array, light: Array) -> Array:
    """The mean of one light curve over each bin of age."""
    age = np.append(0, np.geomspace(1e-4, AGE_EDGES[-1], 2000))
    log_light = np.interp(np.log10(np.maximum(age, 1e-4)) + 9, log_age, np.log(light))
    total = cumulative_trapezoid(np.exp(log_light), age, initial=0)
    return np.maximum(np.diff(np.interp(AGE_EDGES, age, total)) / np.diff(AGE_EDGES), 1e-20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("grid", "yields", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    yields = pd.read_csv(arguments.yields, comment="#", index_col="imf")
    with h5py.File(arguments.grid) as grid, h5py.File(arguments.output, "w") as out:
        log_age = grid["log_age"][()]
        light = np.apply_along_axis(lambda curve: age_averages(log_age, curve), 2, bands(grid))
        out.attrs.update(grid.attrs, format=FORMAT)
        out.attrs["bands"] = (
            f"Per Msun formed: {', '.join(FILTERS)} as 10^(-0.4 M_AB); Lsun in six bands divided "
            f"at {BROAD_EDGES} Angstrom; ionising photons in 1e46 per second; 10^(-0.4 M_AB) over "
            f"{ULTRAVIOLET} Angstrom."
        )
        out.attrs["yields"] = (
            "Recycled fraction and yield of stars of 1-100 Msun at solar metallicity, from Marigo "
            "2001, A&A 370, 194 and Portinari, Chiosi & Bressan 1998, A&A 334, 505. Yields are "
            "lowered by 0.0026, which recovers the values published for GALFORM."
        )
        out["age_edges"] = AGE_EDGES
        out["metallicity"] = grid["metallicity"][()]
        for index, name in enumerate(grid["imf_name"].asstr()[:2]):
            out[f"{name}/light"] = light[index].astype("f4")
            out[f"{name}/recycled"], out[f"{name}/yield"] = yields.loc[name, ["R", "p_galform"]]
        out["power_law/light"] = light[2:].astype("f4")
        out["power_law/light_slope"] = grid["imf_slope"][2:]
        for name, column in {"slope": "x", "recycled": "R", "yield": "p_galform"}.items():
            out[f"power_law/{name}"] = yields.loc["powerlaw", column].to_numpy()


if __name__ == "__main__":
    main()
