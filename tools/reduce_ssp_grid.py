"""Reduce a full grid of simple stellar populations to the file that the built-in model ships.

    python tools/reduce_ssp_grid.py SSP_GRID.h5 RECYCLING_YIELD.csv OUTPUT.h5

The spectra become three filters, six broad bands and the ionising rate, each averaged over bins
of age. The attributes of the full grid, which give its method and citations, are carried over.
"""

import argparse
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from galcal.arrays import Array
from galcal.files import FORMAT

FILTERS = ("ukirt_K", "sdss_r", "sdss_i")
BROAD_EDGES = (912, 2000, 4000, 8000, 16000)  # Angstrom
AGE_EDGES = np.append(0, np.geomspace(1e-3, 14.2, 32))  # Gyr


def bands(grid: h5py.File) -> Array:
    """Light per Msun formed, of shape (IMF, metallicity, age, band)."""
    names = list(grid["band_name"].asstr())
    filters = 10 ** (-0.4 * grid["mag_ab"][()][..., [names.index(name) for name in FILTERS]])
    starts = np.append(0, np.searchsorted(grid["wavelength"], BROAD_EDGES))
    broad = np.add.reduceat(grid["luminosity_bin"][()].astype(float), starts, axis=-1)
    ionising = 10 ** (grid["log_q_h"][()].astype(float)[..., None] - 46)
    return np.concatenate([filters, broad, ionising], axis=-1)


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
            f"at {BROAD_EDGES} Angstrom; ionising photons in 1e46 per second."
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
