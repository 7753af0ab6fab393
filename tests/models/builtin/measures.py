"""Measurements of the built-in model that its tests and its benchmark share."""

from pathlib import Path

import numpy as np
import pandas as pd

from galcal.models.builtin import trees
from galcal.models.builtin.constants import ULTRAVIOLET
from galcal.models.builtin.imf import power_law_imf
from galcal.models.builtin.model import form_galaxies, make_model
from galcal.models.builtin.resolution import RESOLUTIONS
from galcal.models.builtin.starlight import recent_light

OBSERVATIONS = Path(__file__).parents[3] / "config" / "observations"
# Edges of the bins of Driver et al. (2012).
MAGNITUDES = {"mag_k": np.arange(-24, -14.9, 0.5), "mag_r": np.arange(-23.5, -13.4, 0.5)}
ZERO_MAGNITUDE = 4.345e20  # L_nu in erg/s/Hz at M_AB = 0
PHASES = ("hot", "ejected", "cold", "disc", "bulge", "burst", "black_hole")


def catalogues(simulator, redshift, **changes):
    return simulator.catalogues(simulator.fiducial({}) | changes, {}, redshift)


def log_density(simulator, rows, values, edges):
    """log10 of galaxies per (Mpc/h)^3 in each bin, with a floor of half a galaxy."""
    density, _ = np.histogram(values, edges, weights=rows["weight"])
    return np.log10(np.maximum(density, 0.5 / simulator.volume))


def luminosity_function(simulator, band, **changes):
    galaxies = catalogues(simulator, 0.0, **changes)[0]
    return log_density(simulator, galaxies, galaxies[band], MAGNITUDES[band])


def distance_from_driver(simulator, band, **changes):
    """The mean absolute difference in dex."""
    observed = pd.read_csv(OBSERVATIONS / f"driver2012_lf_{band[-1]}.csv", comment="#")
    return np.mean(abs(luminosity_function(simulator, band, **changes) - np.log10(observed.y / 2)))


def sources_above(simulator, column, redshift, flux, **changes):
    """dN/dz per square degree above `flux`: in mJy for l870, and erg/s/cm^2 for lines."""
    unit = 1e26 * (1 + redshift) if column == "l870" else 1e40
    limit = flux * simulator.cosmology.distances.flux_sphere(redshift) / unit
    found = catalogues(simulator, redshift, **changes)[:2]
    density = sum(rows["weight"][rows[column] > limit].sum() for rows in found)
    return density * simulator.cosmology.distances.volume_element(redshift)


def ultraviolet_function(simulator, redshift, **changes):
    """log10 of galaxies per Mpc^3 per magnitude, at M_AB = -23, -22, ..., -16."""
    h, rows = simulator.cosmology.h, catalogues(simulator, redshift, **changes)[2]
    edges = np.arange(-23.5, -15) - 5 * np.log10(h)
    return log_density(simulator, rows, rows["mag_uv"], edges) + 3 * np.log10(h)


def mass_function(simulator, redshift, **changes):
    """log10 of galaxies per Mpc^3 in bins of 0.5 dex, from 10^8 to 10^11.5 Msun."""
    h, rows = simulator.cosmology.h, catalogues(simulator, redshift, **changes)[0]
    edges = h * np.logspace(8, 11.5, 8)
    return log_density(simulator, rows, rows["stellar_mass"], edges) + 3 * np.log10(h)


def ultraviolet_conversion(slope, metallicity):
    """SFR / L_nu, in Msun/yr per erg/s/Hz, after 300 Myr of steady star formation without dust."""
    imf = power_law_imf(slope)
    light = recent_light(imf.population, *np.array([[metallicity], [0.3], [1e9], [0.0]]))
    return 1 / (light[0, ULTRAVIOLET] * ZERO_MAGNITUDE)


def conservation_errors(simulator, redshift, parameters):
    """Relative errors of all baryons against those accreted, and metals against those made."""
    forest = simulator.forest(redshift)
    model = make_model(parameters, "kennicutt", universal_imf=False)
    galaxies = form_galaxies(model, forest).galaxies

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


def progenitor_ratios(simulator, redshift, snapshot=0.0, log_masses=(10.5, 12.25)):
    """The haloes in a snapshot's trees over Sheth-Tormen, in three bins of log10 Msun/h."""
    forest = simulator.forest(snapshot)
    edges = trees.step_edges(snapshot, RESOLUTIONS[simulator.settings.resolution].at(snapshot))
    middles = np.sqrt((1 + edges[1:]) * (1 + edges[:-1])) - 1
    step = np.argmin(abs(middles - redshift))
    haloes = np.split(forest.haloes, np.cumsum(forest.steps["haloes"]))[step]
    bins = np.linspace(*log_masses, 4)
    log_mass = np.log10(haloes["mass"] * simulator.cosmology.h)
    found, _ = np.histogram(log_mass, bins, weights=haloes["weight"].astype(float))
    simulator.cosmology.for_colossus()
    grids = np.linspace(bins[:-1], bins[1:], 50).T
    expected = [np.trapezoid(trees.sheth_tormen(10**x, middles[step]), x) for x in grids]
    return found / (np.log(10) * np.array(expected))
