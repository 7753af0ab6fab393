"""The whole model: conservation, haloes, observations and the response to each parameter."""

import numpy as np
import pytest

from galcal.models.builtin.parameters import PARAMETERS
from tests.models.builtin.measures import (
    catalogues,
    conservation_errors,
    distance_from_driver,
    luminosity_function,
    progenitor_ratios,
    sources_above,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("redshift", [0.0, 2.0, 8.0, 15.0])
def test_extreme_parameters_conserve_baryons_and_metals(coarse, redshift):
    rng = np.random.default_rng(0)
    for _ in range(30):
        parameters = {name: rng.choice(values) for name, values in PARAMETERS.items()}
        assert max(conservation_errors(coarse, redshift, parameters)) < 1e-6
        for rows in coarse.catalogues(parameters, {}, redshift):
            assert all((rows[name] >= 0).all() for name in rows if not name.startswith("mag"))


@pytest.mark.parametrize("redshift", [0, 1, 2, 4])
def test_progenitors_match_sheth_tormen(builtin, redshift):
    assert progenitor_ratios(builtin, redshift) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("redshift", "log_masses"), [(6.0, (9.5, 12)), (14.5, (9, 10.2))])
def test_early_snapshots_match_sheth_tormen(builtin, redshift, log_masses):
    assert progenitor_ratios(builtin, redshift, redshift, log_masses) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("band", ["mag_k", "mag_r"])
def test_fiducial_values_resemble_driver_2012(builtin, band):
    assert distance_from_driver(builtin, band) < 0.35


def test_no_agn_heating_gives_too_many_bright_galaxies(builtin):
    change = luminosity_function(builtin, "mag_k", alpha_cool=0) - luminosity_function(
        builtin, "mag_k"
    )
    assert change[:2].min() > 1
    assert abs(change[-4:]).max() < 0.05


def test_stronger_supernovae_flatten_the_faint_end(builtin):
    """From r = -19.25 to -16.25. Any fainter, photoionisation truncates the weak model."""
    weak, strong = (luminosity_function(builtin, "mag_r", alphahot=x) for x in (2.0, 3.6))
    assert strong[14] - strong[8] < weak[14] - weak[8] - 0.15


def total(column):
    def measure(simulator, **changes):
        galaxies = catalogues(simulator, 0.0, **changes)[0]
        return galaxies["weight"] @ galaxies[column]

    return measure


def bulge_share(simulator, **changes):
    return total("bulge_mass")(simulator, **changes) / total("stellar_mass")(simulator, **changes)


def burst_lines(simulator, **changes):
    bursts = catalogues(simulator, 2.0, **changes)[1]
    return bursts["weight"] @ bursts["halpha"]


def dusty_sources(simulator, **changes):
    return sources_above(simulator, "l870", 2.0, 1.0, **changes)


def bright_bursts(simulator, **changes):
    return catalogues(simulator, 2.0, **changes)[1]["halpha"].max()


@pytest.mark.parametrize(
    ("name", "less", "more", "measure"),
    [
        ("nu_sf", 4.0, 0.2, total("hi_mass")),
        ("fellip", 0.9, 0.05, total("bulge_mass")),
        ("fburst", 0.3, 0.01, burst_lines),
        ("stabledisk", 0.6, 1.1, bulge_share),
        ("tau_star_min_burst", 5.0, 0.01, bright_bursts),
        ("vhotdisk", 500, 150, total("stellar_mass")),
        ("vhotburst", 700, 100, burst_lines),
        ("alphahot", 4.0, 1.5, total("hi_mass")),
        ("alpha_reheat", 0.3, 2.0, total("stellar_mass")),
        ("F_SMBH", 0.001, 0.05, total("bh_mass")),
        ("alpha_cool", 2.0, 0.2, total("stellar_mass")),
        ("imf_slope", 1.35, 0.5, dusty_sources),
        ("fcloud", 0.2, 0.8, burst_lines),
        ("tesc", 0.01, 0.0001, burst_lines),
        ("beta2_burst", 2.0, 1.5, dusty_sources),
    ],
)
def test_each_parameter_acts_as_physics_says(coarse, name, less, more, measure):
    assert measure(coarse, **{name: more}) > 1.05 * measure(coarse, **{name: less})


def test_bursts_take_over_star_formation_at_high_redshift(coarse):
    def burst_share(redshift):
        found = catalogues(coarse, redshift)[:2]
        discs, bursts = (rows["weight"] @ rows["halpha"] for rows in found)
        return bursts / (discs + bursts)

    assert burst_share(0.0) < 0.15
    assert burst_share(6.0) > 0.5
