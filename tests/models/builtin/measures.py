"""Measurements of the built-in model that its tests and its benchmark share."""

from pathlib import Path

import numpy as np
import pandas as pd

from galcal.models.builtin import trees
from galcal.models.builtin.model import form_galaxies, make_model
from galcal.models.builtin.resolution import RESOLUTIONS

OBSERVATIONS = Path(__file__).parents[3] / "config" / "observations"
# Edges of the bins of Driver et al. (2012).
MAGNITUDES = {"mag_k": np.arange(-24, -14.9, 0.5), "mag_r": np.arange(-23.5, -13.4, 0.5)}
PHASES = ("hot", "ejected", "cold", "disc", "bulge", "burst", "black_hole")


def catalogues(simulator, redshift, **changes):
    return simulator.catalogues(simulator.fiducial({}) | changes, {}, redshift)


def luminosity_function(simulator, band, **changes):
    """log10 of galaxies per (Mpc/h)^3 in each bin, with a floor of half a galaxy."""
    galaxies = catalogues(simulator, 0.0, **changes)[0]
    density, _ = np.histogram(galaxies[band], MAGNITUDES[band], weights=galaxies["weight"])
    return np.log10(np.maximum(density, 0.5 / simulator.volume))


def distance_from_driver(simulator, band, **changes):
    """The mean absolute difference in dex."""
    observed = pd.read_csv(OBSERVATIONS / f"driver2012_lf_{band[-1]}.csv", comment="#")
    return np.mean(abs(luminosity_function(simulator, band, **changes) - np.log10(observed.y / 2)))


def sources_above(simulator, column, redshift, flux, **changes):
    """dN/dz per square degree above `flux`: in mJy for l870, and erg/s/cm^2 for lines."""
    unit = 1e26 * (1 + redshift) if column == "l870" else 1e40
    limit = flux * simulator.cosmology.distances.flux_sphere(redshift) / unit
    found = catalogues(simulator, redshift, **changes)
    density = sum(rows["weight"][rows[column] > limit].sum() for rows in found)
    return density * simulator.cosmology.distances.volume_element(redshift)


def conservation_errors(simulator, redshift, parameters):
    """Relative errors of all baryons against those accreted, and metals against those made."""
    forest = simulator.forest(redshift)
    model = make_model(parameters, "kennicutt", universal_imf=False)
    galaxies, _ = form_galaxies(model, forest)

    def total(*names):
        return sum(forest.rows["weight"] @ galaxies[name] for name in names)

    past = forest.haloes[: forest.steps["haloes"][forest.steps["end"] >= 0].sum()]
    accreted = past["weight"].astype(float) @ past["baryons"].astype(float)
    in_bursts = total("burst_formed")
    quiescent = total("disc", "bulge") - (1 - model.burst_imf.recycled) * in_bursts
    made = model.burst_imf.metal_yield * in_bursts
    made += model.disc_imf.metal_yield * quiescent / (1 - model.disc_imf.recycled)
    metals = total(*(f"{phase}_metals" for phase in PHASES))
    return abs(total(*PHASES) / accreted - 1), abs(metals / made - 1)


def progenitor_ratios(simulator, redshift):
    """Progenitors of today's haloes over Sheth-Tormen, in three bins of 10^10.5-10^12.25 Msun/h."""
    forest = simulator.forest(0.0)
    edges = trees.step_edges(0.0, RESOLUTIONS[simulator.settings.resolution])
    middles = np.sqrt((1 + edges[1:]) * (1 + edges[:-1])) - 1
    step = np.argmin(abs(middles - redshift))
    haloes = np.split(forest.haloes, np.cumsum(forest.steps["haloes"]))[step]
    bins = np.linspace(10.5, 12.25, 4)
    log_mass = np.log10(haloes["mass"] * simulator.cosmology.h)
    found, _ = np.histogram(log_mass, bins, weights=haloes["weight"].astype(float))
    simulator.cosmology.for_colossus()
    grids = np.linspace(bins[:-1], bins[1:], 50).T
    expected = [np.trapezoid(trees.sheth_tormen(10**x, middles[step]), x) for x in grids]
    return found / (np.log(10) * np.array(expected))
