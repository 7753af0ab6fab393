"""Statistics from the stored tables, against closed forms and astropy."""

from itertools import pairwise

import numpy as np
import pytest
from astropy import units
from astropy.cosmology import FlatLambdaCDM
from scipy.integrate import quad

from galcal.errors import InputError
from galcal.problem.cosmology import Cosmology
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import Binned, floor_of, measure_of
from galcal.problem.statistics.tables import COUNT, DENSITY, TABLES, histograms
from galcal.problem.targets import ObjectiveSettings, build_objective
from tests.problem.loading import load_one

COSMOLOGY = Cosmology().distances
IN_H_UNITS = FlatLambdaCDM(H0=100, Om0=0.307)
SNAPSHOTS = [0.0, 0.69207, 0.89586, 1.14442, 1.60423, 2.00203]


def sphere(z):
    return 4 * np.pi * IN_H_UNITS.luminosity_distance(z).to_value("cm") ** 2


def volume(z):
    return IN_H_UNITS.differential_comoving_volume(z).to_value(units.Mpc**3 / units.deg**2)


def power_law(column, low, high, above):
    """Tables of a population with `above(L)` galaxies per volume brighter than L."""
    edges = np.logspace(low, high, 20_001)
    return histograms([{column: np.sqrt(edges[1:] * edges[:-1]), "weight": -np.diff(above(edges))}])


def measure(statistic, x, run, **keys):
    data = Observation(statistic=statistic, x=x, y=[], **keys)
    return Binned(data, sorted(run), COSMOLOGY)(run)


def test_distances_agree_with_astropy():
    z = np.array([0.01, 0.5, 2, 8])
    assert COSMOLOGY.flux_sphere(z) == pytest.approx(sphere(z), rel=1e-8)
    assert COSMOLOGY.volume_element(z) == pytest.approx(volume(z), rel=1e-8)


def test_flux_limits_are_those_of_madar_et_al():
    limits = 2e-16 * COSMOLOGY.flux_sphere(np.array(SNAPSHOTS[1:])) / 1e40
    assert limits == pytest.approx([20.589, 38.762, 70.908, 163.088, 280.745], rel=2e-3)


def test_a_luminosity_function_is_a_plain_histogram():
    rng = np.random.default_rng(0)
    catalogue = {"mag_k": rng.normal(-20, 4, 5000), "weight": rng.random(5000)}
    tables = histograms([catalogue])
    assert tables["mag_k"][COUNT].sum() == 5000
    assert tables["mag_k"][DENSITY].sum() == pytest.approx(catalogue["weight"].sum())
    edges = np.arange(-24, -15.9, 0.5)
    y, noise = measure("k_lf", list(edges[1:] - 0.25), {0.0: tables}, bin_width=0.5)
    expected = [
        np.histogram(catalogue["mag_k"], edges, weights=catalogue["weight"] ** n)[0] for n in (1, 2)
    ]
    assert y == pytest.approx(2 * expected[0])
    assert noise == pytest.approx(2 * np.sqrt(expected[1]))


def test_line_counts_and_redshift_distribution():
    def above(luminosity, z):
        return 0.1 * np.exp(z) * luminosity**-1.5

    def dndz(z, flux):
        return above(flux * sphere(z) / 1e40, z) * volume(z)

    run = {z: power_law("halpha_nii", -1, 8, lambda lum, z=z: above(lum, z)) for z in SNAPSHOTS}
    y, _ = measure("halpha_dndz", [0.95, 1.35], run, flux_limit=2e-16, bin_width=0.1)
    assert y == pytest.approx(
        [quad(dndz, z, z + 0.1, 2e-16)[0] / 0.1 for z in (0.9, 1.3)], rel=2e-3
    )
    total = np.array([quad(dndz, 0.9, 1.8, flux)[0] for flux in (1e-16, 5e-16)])
    fluxes, survey = [1e-16, 5e-16], {"z_range": (0.9, 1.8)}
    assert measure("halpha_counts", fluxes, run, **survey)[0] == pytest.approx(total, rel=2e-3)
    y, _ = measure("halpha_counts", fluxes, run, differential=True, **survey)
    assert y == pytest.approx(1.5 * total / fluxes, rel=2e-2)


def test_submillimetre_counts_and_normalised_distribution(tmp_path):
    """The same galaxies at all times, with L_nu rising as nu^3.5."""

    def above(observed_luminosity, z):
        return 1e-4 * (observed_luminosity / (1 + z) ** 3.5 / 1e30) ** -2

    def dndz(z, flux):
        return above(1e-26 * flux * sphere(z) / (1 + z), z) * volume(z)

    assert 4e-26 * sphere(2.0) / 3 == pytest.approx(1.87e32, rel=5e-3)
    run = {z: power_law("l870", 25, 38, lambda lum, z=z: above(lum, z)) for z in range(7)}
    total = quad(dndz, 0.8, 6, 4)[0]
    assert measure("smg_counts", [4], run, z_range=(0.8, 6))[0] == pytest.approx([total], rel=3e-3)

    # A model that the data were drawn from fits them, whatever the bins and the range kept.
    edges = [0.8, 1.0, 1.6, 2.0, 3.2, 5.0]
    bins = [(a, b, quad(dndz, a, b, 4)[0] / (b - a)) for a, b in pairwise(edges)]
    path = tmp_path / "dndz.csv"
    path.write_text("x_low,x_high,y\n" + "".join("{},{},{}\n".format(*row) for row in bins))
    data = load_one(path, "smg_dndz", flux_limit=4, x_range=[1, 3])
    expected = np.array([row[2] for row in bins[1:4]]) / quad(dndz, 1, 3.2, 4)[0]
    assert data.y == pytest.approx(expected)
    assert measure_of(data, list(run), COSMOLOGY)(run)[0] == pytest.approx(expected, rel=3e-3)
    z = np.linspace(0.5, 6, 200)
    curves = {0.0: {"data": np.array([z, dndz(z, 4)])}}
    assert measure_of(data, [0.0], None)(curves)[0] == pytest.approx(expected, rel=3e-3)


def test_medians_and_fractions():
    rng = np.random.default_rng(1)
    magnitude = rng.uniform(-23, -17, 400_000)
    early = rng.random(magnitude.size) < (-17 - magnitude) / 6
    radius = 10 ** (-0.2 * (magnitude + 20) + rng.normal(0, 0.2, magnitude.size)) * (3 - 2 * early)
    catalogue = {"mag_r": magnitude, "radius": radius, "bulge_fraction": 1.0 * early}
    run = {0.0: histograms([catalogue | {"weight": np.ones(magnitude.size)}])}
    x, width = [-25, -21.1, -20], {"bin_width": 0.5}
    assert measure("late_sizes", x, run, **width)[0] == pytest.approx(
        [0, 3 * 10**0.22, 3], rel=0.02
    )
    assert measure("early_sizes", x, run, **width)[0] == pytest.approx([0, 10**0.22, 1], rel=0.02)
    assert measure("early_fraction_r", x, run, **width)[0] == pytest.approx(
        [0, 4.1 / 6, 0.5], abs=0.01
    )


def test_tables_are_small_enough_to_keep_them_all():
    cells = sum(np.prod([axis.size + 2 for axis in table.axes]) for table in TABLES.values())
    assert cells < 25_000


def test_a_slice_of_redshift_is_averaged_by_volume_over_each_bins_own_width():
    def above(mass, z):
        return 1e8 * np.exp(-z) / mass

    snapshots = [1.0, 2.0, 3.0]
    run = {z: power_law("stellar_mass", 7, 14, lambda m, z=z: above(m, z)) for z in snapshots}
    edges = [(9, 9.1), (9.5, 10.7)]
    y, _ = measure("stellar_mf", [9.05, 10.1], run, x_edges=edges, z_range=(1.2, 2.9))
    mean = quad(lambda z: np.exp(-z) * volume(z), 1.2, 2.9)[0] / quad(volume, 1.2, 2.9)[0]
    expected = [mean * (above(10**a, 0) - above(10**b, 0)) / (b - a) for a, b in edges]
    assert y == pytest.approx(expected, rel=5e-3)


def test_the_star_formation_history_is_a_sum_over_galaxies():
    rng = np.random.default_rng(2)
    sfr, weight = 10 ** rng.normal(0, 1, 50_000), rng.random(50_000)
    run = {z: histograms([{"sfr": sfr, "weight": weight * 2.0**z}]) for z in (0, 1, 2)}
    y, noise = measure("sfr_density", [0, 1.5], run)
    assert y == pytest.approx(sfr @ weight * np.array([1, 2**1.5]), rel=3e-3)
    assert noise[0] == pytest.approx(np.linalg.norm(sfr * weight), rel=2e-2)
    y, _ = measure("sfr_density", [1, 1], run, x_edges=[(1, 1), (0.2, 1.8)])
    mean = quad(lambda z: 2**z * volume(z), 0.2, 1.8)[0] / quad(volume, 0.2, 1.8)[0]
    assert y == pytest.approx(sfr @ weight * np.array([2, mean]), rel=5e-3)


def test_quenched_fractions():
    rate = np.array([0, 2e-12, 3e-11, 1e-9, 1e-5])
    catalogue = {"stellar_mass": np.full(5, 2e10), "specific_sfr": rate, "weight": np.arange(1, 6)}
    run, keys = {0.0: histograms([catalogue])}, {"bin_width": 0.4, "linear": True}
    assert measure("quenched_fraction", [9, 10.3], run, **keys)[0] == pytest.approx([0, 3 / 15])
    y, _ = measure("quenched_fraction", [10.3], run, quenched_below=1e-10, **keys)
    assert y == pytest.approx([6 / 15])


@pytest.mark.parametrize(
    ("statistic", "keys", "snapshots", "message"),
    [
        ("k_lf", {"redshift": 2}, [0, 6], "at 0 and 6, which are too far apart.*Add 2 to"),
        ("bh_bulge", {"redshift": 2}, [0], "cover only 0 to 0. Add 2 to"),
        ("stellar_mf", {"z_range": (2.5, 3.5)}, [0, 3], "Add 2.5, 3.5 to"),
        ("smg_counts", {"z_range": (0, 3)}, [0, 1, 3], "Add 1.5, 2, 2.5 to"),
        ("sfr_density", {}, [0, 12], "Add 10 to"),
    ],
)
def test_snapshots_that_cannot_serve_are_refused(statistic, keys, snapshots, message):
    x = [-20] if statistic == "k_lf" else [10]
    data = Observation(statistic=statistic, x=x, y=[1], **keys)
    data = data if statistic == "sfr_density" else data.model_copy(update={"bin_width": 0.2})
    with pytest.raises(InputError, match=message):
        measure_of(data, snapshots, COSMOLOGY)
    measure_of(data, data.needed_redshifts(), COSMOLOGY)


def test_a_snapshot_at_nearly_the_right_redshift_serves_across_any_gap():
    data = Observation(statistic="k_lf", x=[-20], y=[1], redshift=2, bin_width=0.5)
    assert 2.00203 in measure_of(data, [0, 2.00203], COSMOLOGY).redshifts


def test_emptying_a_bin_never_beats_leaving_it_nearly_empty():
    data = Observation(statistic=None, x=[1, 2, 3], y=[1e-7, 1e-4, 1])
    floor = floor_of(data, np.full(3, 2e-6))
    assert floor == pytest.approx([-8, -6, -3])
    objective = build_objective({"a": data}, {"a": floor}, {"a": 1}, ObjectiveSettings())
    scores = objective(np.log10(data.y) - np.array([0, 0.5, 2, 5, np.inf])[:, None])
    assert (np.diff(scores) >= 0).all() and scores[-1] == pytest.approx(2)


def test_the_rescaled_objective_of_elliott_et_al():
    data = {
        "counts": Observation(statistic="smg_counts", x=[1, 2], y=[1e4, 1]),
        "dndz": Observation(statistic="smg_dndz", x=[1, 2], y=[0.1, 0.6]),
    }
    floors, weights = dict.fromkeys(data, np.full(2, -9.0)), {"counts": 3, "dndz": 1}
    objective = build_objective(data, floors, weights, ObjectiveSettings(scale="range"))
    assert objective(np.log10([1e3, 10, 0.2, 0.6])) == pytest.approx((3 * 0.25 + 0.1) / 4)
