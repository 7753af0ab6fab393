"""Ultraviolet light and star formation rates against independent answers."""

import numpy as np
import pytest

from galcal.models.builtin import attenuation
from galcal.models.builtin.constants import LIGHTS, ULTRAVIOLET
from galcal.models.builtin.imf import power_law_imf
from galcal.models.builtin.model import form_galaxies, make_model
from galcal.models.builtin.starlight import add_light, recent_light
from galcal.models.builtin.ultraviolet import with_epochs
from tests.models.builtin.measures import ZERO_MAGNITUDE, catalogues, ultraviolet_conversion

# Madau & Dickinson (2014): SFR / L_nu at 1500 Angstrom for a Salpeter IMF of 0.1-100 Msun.
KAPPA = 1.15e-28


def test_steady_star_formation_follows_madau_and_dickinson():
    """Their value is a compromise between metallicities."""
    poor, solar = (ultraviolet_conversion(1.35, z) / KAPPA for z in (0.002, 0.019))
    assert 0.8 < poor < 1 < solar < 1.2


@pytest.mark.parametrize("redshift", [2.0, 6.0])
def test_light_density_without_dust_traces_star_formation(builtin, monkeypatch, redshift):
    monkeypatch.setattr(attenuation, "DEPTH_PER_METALS", 0.0)
    monkeypatch.setattr("galcal.models.builtin.model.named_imf", lambda _: power_law_imf(1.35))
    galaxies, _, ultraviolet = catalogues(builtin, redshift, imf_slope=1.35)
    h = builtin.cosmology.h
    light = ultraviolet["weight"] @ 10 ** (-0.4 * ultraviolet["mag_uv"]) * ZERO_MAGNITUDE / h**2
    assert galaxies["weight"] @ galaxies["sfr"] / h / light == pytest.approx(KAPPA, rel=0.15, abs=0)


def test_each_epoch_sees_a_burst_at_its_own_age(coarse):
    model = make_model(coarse.fiducial({}) | {"fcloud": 0}, "kennicutt", universal_imf=False)
    stars, epochs = model.burst_imf.population, np.linspace(0.03, -0.03, 7)
    edges = np.linspace(-0.03, 0.03, 7)
    light = np.zeros(LIGHTS, "f4")
    seen = with_epochs(stars, edges, epochs, model.values[0], np.ones(ULTRAVIOLET + 1))
    add_light(light, seen, 0.004, 0.01, 0.02, 1e9, 0.0)
    ages = np.arange(6) * 0.01
    steady = recent_light(stars, np.full(6, 0.004), ages, np.full(6, 1e9), np.zeros(6))
    expected = [0, 0, *np.diff(steady[:, ULTRAVIOLET])]
    assert light[ULTRAVIOLET:] == pytest.approx(expected, rel=1e-4, abs=1)


def test_birth_clouds_hide_the_youngest_stars(coarse, monkeypatch):
    """Clouds that are opaque for 15 Myr on average hide about half of the light."""
    monkeypatch.setattr(attenuation, "CLOUD_COLUMN", 1e20)

    def light(escape_time):
        parameters = coarse.fiducial({}) | {"fcloud": 1.0, "tesc": escape_time}
        rows = coarse.catalogues(parameters, {"nmf": 1}, 2.0)[2]
        return rows["weight"] @ 10 ** (-0.4 * rows["mag_uv"])

    stars = make_model(coarse.fiducial({}), "kennicutt", universal_imf=True).disc_imf.population
    young, every = recent_light(stars, *np.array([[0.008] * 2, [0.015, 1], [1, 1], [0, 0]]))
    hidden = young[ULTRAVIOLET] / every[ULTRAVIOLET]
    assert 1 - light(0.01) / light(0.0) == pytest.approx(hidden, abs=0.04)


@pytest.mark.parametrize("redshift", [0.0, 4.0, 10.0])
def test_the_luminosity_function_counts_each_galaxy_once(builtin, redshift):
    found = builtin.observe(builtin.fiducial({}), {}, redshift)
    sampled, at_snapshot = (
        rows["weight"][rows["mag_uv"] < -16].sum() for rows in (found.ultraviolet, found.galaxies)
    )
    assert sampled == pytest.approx(at_snapshot, rel=0.08)


@pytest.mark.parametrize("redshift", [0.0, 3.0, 12.0])
def test_star_formation_sums_to_the_growth_of_stellar_mass(coarse, redshift):
    """The same trees, observed one step earlier, hold fewer stars by just what was formed."""
    model = make_model(coarse.fiducial({}), "kennicutt", universal_imf=True)
    galaxies = coarse.catalogues(coarse.fiducial({}), {"nmf": 1}, redshift)[0]
    forest = coarse.forest(redshift)
    before = forest.steps["epoch"] == 2
    step = forest.steps["end"][before].item()

    steps, satellites = forest.steps.copy(), forest.satellites.copy()
    steps["start"], steps["end"] = steps["start"] - step, steps["end"] - step
    satellites["weight"] = satellites["epoch_weight"][:, 2]
    centrals = np.split(forest.haloes, np.cumsum(steps["haloes"]))[before.argmax()]
    weight = np.append(centrals["weight"], satellites["weight"][satellites["weight"] > 0])
    rows = np.zeros(len(weight), forest.rows.dtype)
    earlier = form_galaxies(model, forest._replace(steps=steps, satellites=satellites, rows=rows))

    stars = weight @ (earlier.galaxies["disc"] + earlier.galaxies["bulge"]) * coarse.cosmology.h
    growth = (galaxies["weight"] @ galaxies["stellar_mass"] - stars) / (1e9 * step)
    locked = (1 - model.disc_imf.recycled) * galaxies["sfr"]
    assert galaxies["weight"] @ locked == pytest.approx(growth, rel=1e-3)
    assert galaxies["specific_sfr"] * galaxies["stellar_mass"] == pytest.approx(galaxies["sfr"])
