"""Each process against an independent calculation."""

import numpy as np
import pytest
from astropy import constants as k
from astropy import units as u
from scipy.integrate import quad, solve_ivp
from scipy.optimize import brentq

from galcal.models.builtin import attenuation, cooling, sizes
from galcal.models.builtin.bursts import BurstLog, advance_burst, ignite
from galcal.models.builtin.constants import IONISING, LIGHTS, R_BAND, G
from galcal.models.builtin.dust_emission import dust_luminosity, dust_temperature
from galcal.models.builtin.haloes import nfw_mass
from galcal.models.builtin.imf import named_imf, power_law_imf
from galcal.models.builtin.model import make_model
from galcal.models.builtin.parameters import PARAMETERS
from galcal.models.builtin.records import BURST_SAMPLE, GALAXY, HALO, STEP
from galcal.models.builtin.spheroids import is_unstable, merge
from galcal.models.builtin.star_formation import form_stars, molecular_fraction
from galcal.models.builtin.starlight import Population, recent_light
from galcal.problem.cosmology import Cosmology

DARK = Population(np.zeros((2, 1, LIGHTS), "f4"), np.array([1e-4, 0.03]), np.array([0, 14.0]))


def record(dtype, **values):
    made = np.zeros(1, dtype)[0]
    for name, value in values.items():
        made[name] = value
    return made


def fiducial(**changes):
    values = {name: parameter.fiducial for name, parameter in PARAMETERS.items()} | changes
    return make_model(values, "kennicutt", universal_imf=False)


def milky_way_halo(**values):
    structure = {"mass": 1e12, "radius": 200, "scale_radius": 20, "nfw_mass": 1e12 / nfw_mass(10)}
    return record(HALO, velocity=np.sqrt(G * 1e12 / 200), **structure, **values)


def test_cooled_mass_is_that_inside_the_cooling_radius():
    halo = milky_way_halo(age=1.0, free_fall_radius=200, primordial_cooling=1e-23)
    galaxy = record(GALAXY, hot=1e11)
    shape, _ = quad(lambda r: 4 * np.pi * r**2 / (r**2 + 20**2), 0, 200)

    def cooling_time(r):
        hydrogen = 0.75 * 1e11 / shape / (r**2 + 20**2) * u.Msun / u.kpc**3 / k.u
        thermal = 0.585 * k.u * (halo["velocity"] * u.km / u.s) ** 2 / 2
        return (1.5 * 2.3 * thermal / (hydrogen * 1e-23 * u.erg * u.cm**3 / u.s)).to_value(u.Gyr)

    radius = brentq(lambda r: cooling_time(r) - 1, 0, 200)
    inside, _ = quad(lambda r: 4 * np.pi * r**2 / (r**2 + 20**2), 0, radius)
    mass, _, _ = cooling.cool(galaxy, halo, fiducial().values[0], 1.0)
    assert mass == pytest.approx(1e11 * inside / shape, rel=1e-3)


@pytest.mark.parametrize(("black_hole", "heated"), [(1e9, True), (1e3, False)])
def test_only_a_heavy_black_hole_stops_cooling(black_hole, heated):
    halo = milky_way_halo(age=3.0, free_fall_radius=200, primordial_cooling=1e-23)
    galaxy = record(GALAXY, hot=1e11, black_hole=black_hole)
    mass, _, _ = cooling.cool(galaxy, halo, fiducial().values[0], 0.3)
    assert (mass == 0) == heated
    assert (galaxy["black_hole"] > black_hole) == heated


@pytest.mark.parametrize(("disc", "bulge"), [(1e8, 0), (5e10, 0), (2e10, 3e10)])
def test_disc_size_solves_the_contraction_equations(disc, bulge):
    halo = milky_way_halo()
    galaxy = record(GALAXY, disc=disc, disc_j=1200, bulge=bulge, bulge_radius=2)
    sizes.size_disc(galaxy, halo, disc)

    def velocity(r):
        outside, inner = 1 - (disc + bulge) / 1e12, bulge * (r / (r + 2 / (1 + 2**0.5))) ** 2

        def mass(r0):
            return halo["nfw_mass"] * nfw_mass(r0 / 20)

        r0 = brentq(
            lambda r0: r0 * mass(r0) - r * (outside * mass(r0) + disc / 2 + inner), 0.01, 1e3
        )
        return np.sqrt(G * (outside * mass(r0) + 0.625 * disc + inner) / r)

    radius = brentq(lambda r: 1.19 * r * velocity(r) - 1200, 0.1, 50)
    assert galaxy["disc_radius"] == pytest.approx(radius, rel=0.01)
    assert galaxy["disc_velocity"] == pytest.approx(velocity(radius), rel=0.01)


def test_a_self_gravitating_disc_has_stability_ratio_061():
    galaxy = record(GALAXY, disc=5e10, disc_j=1)
    sizes.size_disc(galaxy, milky_way_halo(), 5e10)
    assert is_unstable(galaxy, fiducial(stabledisk=0.62).values[0])
    assert not is_unstable(galaxy, fiducial(stabledisk=0.60).values[0])


def test_a_new_bulge_keeps_its_radius():
    galaxy = record(GALAXY, bulge=3e10, disc=1e10, disc_radius=5)
    sizes.place_bulge(galaxy, milky_way_halo(), 2.0)
    sizes.size_bulge(galaxy, milky_way_halo())
    assert galaxy["bulge_radius"] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(
    ("ratio", "disc_left", "burst"), [(1.0, False, True), (0.1, True, True), (0.01, True, False)]
)
def test_mass_ratio_decides_what_a_merger_does(ratio, disc_left, burst):
    central = record(GALAXY, disc=1e10, cold=1e9, disc_radius=3)
    satellite = record(GALAXY, disc=ratio * 1e10, cold=ratio * 1e9, disc_radius=3)
    merge(central, satellite, milky_way_halo(), fiducial().values[0])
    assert (central["disc"] > 0, central["burst"] > 0) == (disc_left, burst)
    if ratio == 1:
        assert central["bulge_radius"] == pytest.approx(6)


def test_a_dwarf_that_is_mostly_dark_matter_hardly_swells_a_bulge():
    """A thousandth of the mass, loosely bound, adds two thousandths to the radius."""
    central, satellite = record(GALAXY, bulge=1e10), record(GALAXY, bulge=1e7)
    sizes.place_bulge(central, milky_way_halo(), 2.0)
    sizes.place_bulge(satellite, milky_way_halo(), 3.0)
    assert satellite["bulge_dark"] > 1e9
    merge(central, satellite, milky_way_halo(), fiducial().values[0])
    assert central["bulge_radius"] == pytest.approx(2 * 1.002, rel=1e-4)


@pytest.mark.parametrize(
    ("gas", "stars", "radius"), [(1e8, 1e7, 3), (3e9, 2e9, 7), (5e9, 5e10, 5), (2e10, 1e10, 2)]
)
def test_molecular_fraction_matches_the_radial_integral(gas, stars, radius):
    length = radius / 1.678 * u.kpc

    def molecular(x):
        per_area = np.exp(-x) * u.Msun / (2 * np.pi * length**2)
        dispersion = np.sqrt(np.pi * k.G * length / 7.3 * stars * per_area).to_value(u.km / u.s)
        pressure = np.pi / 2 * k.G * gas * (gas + stars * 10 / max(dispersion, 10)) * per_area**2
        ratio = (pressure / k.k_B / 1.7e4).to_value(u.K / u.cm**3) ** 0.8
        return x * np.exp(-x) * ratio / (1 + ratio)

    exact, _ = quad(molecular, 0, 20, epsrel=1e-3)
    assert molecular_fraction(gas, stars, radius) == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize(("velocity", "fountain"), [(250, 0.0), (100, 0.0), (100, 0.4)])
@pytest.mark.parametrize(("steps", "tolerance"), [(1, 0.12), (16, 0.02)])
def test_disc_steps_converge_on_the_differential_equations(velocity, fountain, steps, tolerance):
    model = fiducial()
    recycled, metal_yield = model.disc_imf.recycled, model.disc_imf.metal_yield
    loading, dt, rate, z_hot = (320 / velocity) ** 3.4, 0.3, 4e9, 0.002

    def change(_, state):
        gas, metals, stars = state
        sfr = 0.74 * gas * molecular_fraction(gas, stars, 5.0)
        lost = (1 - recycled + (1 - fountain) * loading) * sfr
        enrichment = rate * z_hot + metal_yield * sfr - lost * metals / gas
        return [rate - lost, enrichment, (1 - recycled) * sfr]

    gas, metals, stars = solve_ivp(change, (0, dt), [2e9, 1e7, 3e9], rtol=1e-8).y[:, -1]
    galaxy = record(GALAXY, cold=2e9, cold_metals=1e7, disc=3e9, disc_radius=5)
    galaxy["disc_velocity"] = velocity
    step, population = record(STEP, start=dt / steps), DARK
    accreted = rate * dt / steps
    for _ in range(steps):
        form_stars(galaxy, accreted, accreted * z_hot, fountain, step, model.values[0], population)
    found = galaxy["cold"], galaxy["cold_metals"], galaxy["disc"] - 3e9
    assert found == pytest.approx((gas, metals, stars - 3e9), rel=tolerance)


def test_burst_samples_add_up_to_the_stars_formed():
    model = fiducial()
    galaxy = record(GALAXY, burst=1e10, bulge_radius=1, bulge_velocity=320)
    log = BurstLog(np.zeros(20, BURST_SAMPLE), np.zeros(1, dtype=np.int64))
    ignite(galaxy, model.values[0])
    advance_burst(galaxy, 5.0, 0.0, model.values[0], DARK, log, (1.0, 1e12, 0.5))
    formed = 1e10 / ((1 - model.burst_imf.recycled) * 1.005 + 1)
    assert galaxy["burst"] == 0
    assert galaxy["burst_formed"] == pytest.approx(formed)
    assert galaxy["black_hole"] == pytest.approx(0.005 * galaxy["bulge"])
    assert log.samples["weight"] @ log.samples["sfr"] == pytest.approx(formed, rel=0.03)


def steady_light(population, duration):
    """Of one solar mass a year at solar metallicity."""
    return recent_light(population, *np.array([[0.019], [duration], [1e9], [0.0]]))[0]


@pytest.mark.parametrize(("slope", "photons"), [(1.35, 9.3e52), (1.0, 3.1e53)])
def test_ionising_rate_of_steady_star_formation(slope, photons):
    """The first is the calibration of Kennicutt (1998)."""
    light = steady_light(power_law_imf(slope).population, 0.1)
    assert light[IONISING] * 1e46 == pytest.approx(photons, rel=0.04)


def test_mass_to_light_ratio_of_old_stars():
    population = named_imf("chabrier").population
    light = (steady_light(population, 11.0) - steady_light(population, 9.0))[R_BAND] / 2e9
    assert 0.567 / (light * 10 ** (0.4 * 4.64)) == pytest.approx(3.15, rel=0.08)


def test_slope_sets_recycling_and_yield():
    assert power_law_imf(1.0)[1:] == pytest.approx((0.54, 0.048), rel=0.01)
    assert named_imf("kennicutt")[1:] == pytest.approx((0.44, 0.021), rel=0.01)


def test_stars_spend_one_and_a_half_escape_times_in_clouds():
    population = named_imf("chabrier").population
    constant = population._replace(light=np.ones_like(population.light))
    inside = steady_light(
        attenuation.still_in_clouds(constant, fiducial(tesc=0.004).values[0]), 1.0
    )
    assert inside == pytest.approx(1e9 * 0.006)


def test_dust_test_vector():
    absorbed, metals = np.array([1e12]), np.array([1e9])
    assert dust_temperature(absorbed, metals, 2.0) == pytest.approx(30.1, abs=0.05)
    luminosity = dust_luminosity(absorbed, metals, 2.0, np.array([850 / 3]))[0, 0]
    cosmology = Cosmology()
    flux = 3 * luminosity * cosmology.h**2 / cosmology.distances.flux_sphere(2.0)
    assert flux * 1e26 == pytest.approx(1.53, abs=0.01)


@pytest.mark.parametrize("slope", [1.2, 1.5, 2.0])
def test_dust_emits_what_it_absorbs(slope):
    wavelengths = np.geomspace(1, 1e5, 2000)
    spectrum = dust_luminosity(np.array([1e11]), np.array([3e8]), slope, wavelengths)[:, 0]
    power = -np.trapezoid(spectrum, k.c.to_value(u.micron / u.s) / wavelengths)
    assert power == pytest.approx(1e11 * 3.839e33, rel=0.002)
