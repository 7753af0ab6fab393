"""What a study can say of its data: limits, bins, slices, covariance, h, the IMF and labels."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.mathtext import MathTextParser

from galcal.errors import InputError
from galcal.home import HOME
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import check_distance, floor_of
from galcal.problem.targets import ObjectiveSettings, build_objective
from tests.problem.loading import load_all, load_one
from tests.shared_files import shared

SHIPPED = HOME / "config/observations"
SLICES = "x,y,redshift\n-20,1,4\n-19,2,4\n-20,3,6.5\n-19,4,6.5\n-20,5,10\n"


@pytest.fixture
def file(tmp_path):
    def file(text, name="data.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return file


def objective_of(data, **settings):
    floors = {"a": floor_of(data, None)}
    return build_objective({"a": data}, floors, {"a": 1}, ObjectiveSettings(**settings))


def test_the_content_that_ledgers_hash_is_that_of_the_first_release(file):
    data = load_one(file("x,y,error\n-22,0.005,0.001\n-21,0.01,0.02\n"), "k_lf", label="L")
    assert data.fitted_content() == {
        "statistic": "k_lf",
        "x": [-22, -21],
        "y": [0.005, 0.01],
        "low": [0.004, 0],
        "high": [0.006, 0.03],
        "bin_width": 0.5,
    }
    assert json.dumps(load_one(file("1 2\n"), "smg_counts").fitted_content()) == (
        '{"statistic": "smg_counts", "x": [1.0], "y": [2.0], "bin_width": 0.5, '
        '"z_range": [0.0, 6.0]}'
    )


def test_a_limit_costs_only_on_its_wrong_side(file):
    table = file("m,n,e,up,lo\n1,1,,true,\n2,10,1,false,0\n3,100,,0,1\n")
    columns = {"x": "m", "y": "n", "error": "e", "upper_limit": "up", "lower_limit": "lo"}
    data = load_one(table, columns=columns)
    assert data.as_read()["y_low"] == [None, 9, None]
    objective = objective_of(data)
    assert objective(np.array([[-9.0, 1, 9], [0.3, 1, 1.4]])) == pytest.approx([0, 0.3])
    assert np.ptp(objective_of(data, scale="errors").unit) == 0
    check_distance(data, np.array([[0, 10, 1e9]]))
    with pytest.raises(InputError, match="dex above"):
        check_distance(data, np.array([[1e3, 1e4, 0]]))


def test_linear_data_keep_their_zeros_and_signs(file):
    table = file("1 -2 0.5\n2 0 0.5\n3 4 1\n")
    with pytest.raises(InputError, match="compare: linear"):
        load_one(table)
    data = load_one(table, compare="linear", nuisance={"y_offset": [-0.1, 0.1]})
    assert (data.y, data.low) == ([-2, 0, 4], [-2.5, -0.5, 3])
    objective, model = objective_of(data, scale="errors"), np.array([-12.0, 1, 4])
    assert objective.residuals(objective.encode(model)) == pytest.approx([-20, 2, 0])
    assert objective.targets[0].nuisance == data.nuisance
    check_distance(data, -np.array([data.y]))
    with pytest.raises(InputError, match="dex below"):
        check_distance(data, 1e-4 * np.array([data.y]))


def test_one_entry_stands_for_every_slice(file):
    found = load_all(file(SLICES), "uv_lf")
    assert {name: (data.redshift, data.y) for name, data in found.items()} == {
        "data_z4": (4, [1, 2]),
        "data_z6.5": (6.5, [3, 4]),
        "data_z10": (10, [5]),
    }
    assert found["data_z6.5"].axes()["title"] == "UV luminosity function, $z = 6.5$"
    assert list(load_all(file(SLICES), "uv_lf", z_range=[5, 10])) == ["data_z6.5", "data_z10"]
    assert list(load_all(file(SLICES), "uv_lf", x_range=[-19.5, 0])) == ["data_z4", "data_z6.5"]
    assert load_all(file(SLICES), "uv_lf", redshift=6.5)["data"].y == [3, 4]
    with pytest.raises(InputError, match=r"It has z4, z6\.5, z10"):
        load_all(file(SLICES), "uv_lf", redshift=5)


def test_a_covariance_follows_its_rows(file):
    table = file("x,y\n3,100\n2,10\n1,2\n")
    keys = {"covariance": file("400 12 0\n12 1 0\n0 0 0.01\n", "c"), "covariance_of": "y"}
    with pytest.raises(InputError, match="covariance_order"):
        load_one(table, **keys)
    keys |= {"covariance_order": "table", "x_range": [2, 3], "units": {"y_scale": 7}}
    data = load_one(table, **keys)
    assert data.high == pytest.approx([77, 840])
    relative = [[0.01, 0.012], [0.012, 0.04]]
    assert np.log(10) ** 2 * np.array(data.covariance) == pytest.approx(np.array(relative))
    data = load_one(table, compare="linear", **keys)
    assert data.scale**2 * np.diag(data.covariance) == pytest.approx([49, 49 * 400])


def test_powers_of_h_and_the_imf(file):
    """One galaxy of 1e10 Msun in 1 Mpc^3, if h = 0.5."""
    held = pytest.approx([10 + np.log10(0.5), 8])
    for x, y, units in (
        (1e10, 1, {"h": 0.5}),
        (1e10, 1, {"x_h_power": 0, "y_h_power": 0}),
        (0.25e10, 8, {"x_h_power": -2}),
        (0.25e10 / 0.7**2, 8 * 0.7**3, {"x_h_power": -2, "h": 0.7}),
        (1e10 / 0.61, 1, {"h": 0.5, "imf": "salpeter"}),
    ):
        data = load_one(file(f"{x:e} {y:e}"), "stellar_mf", h=0.5, units=units | {"x": "linear"})
        assert data.x + data.y == held
    with pytest.raises(InputError, match="model_h"):
        load_one(file("9 1\n"), "stellar_mf", units={"x_h_power": -2})
    data = load_one(file("2 1\n"), "sfr_density", units={"h": 0.5, "imf": "salpeter"})
    assert data.y == pytest.approx([4 * 0.63])


@pytest.mark.parametrize(
    ("statistic", "keys", "message"),
    [
        ("k_lf", {"units": {"imf": "kroupa"}}, "imf does not apply"),
        ("k_lf", {"units": {"x_h_power": -2}}, "x_h_power does not apply"),
        ("uv_lf", {"units": {"magnitudes": "vega"}}, "magnitudes does not apply"),
        ("k_lf", {"flux_limit": 1}, "flux_limit. does not apply"),
        ("k_lf", {"redshift": 1, "z_range": [1, 2]}, "not both"),
        ("sfr_density", {"z_range": [1, 2]}, "x_range"),
    ],
)
def test_keys_that_would_be_ignored_are_refused(file, statistic, keys, message):
    with pytest.raises(InputError, match=message):
        load_one(file("1 2\n"), statistic, **keys)


def test_users_labels_stay_text(file):
    axes = load_one(file("1 2\n"), x_label="$a$", x_unit="m", y_unit="$", redshift=2).axes()
    assert (axes["x_label"], axes["y_label"]) == (r"\$a\$ [m]", r"y [\$]")
    assert (axes["title"], axes["x_unit"], axes["log_y"]) == ("data, $z = 2$", "m", True)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.csv")), ids=lambda path: path.stem)
def test_shipped_tables_survive_json_and_can_be_labelled(path):
    for data in load_all(path).values():
        assert Observation.model_validate_json(data.model_dump_json()) == data
    for key in ("title", "x_label", "y_label"):
        MathTextParser("path").parse(data.axes()[key])


H, DEX = {"h": 0.7}, {"h": 0.7, "y": "log"}
SLICED = {"z_low": "z_min", "z_high": "z_max", "x": "log_mstar", "x_half_width": "half_width"}
LOG_PHI, PHI = {"y": "log_phi", "error": "err"}, {"y": "phi", "error": "phi_err"}
DOWN_UP, HISTORY = (
    {"error_down": "err_down", "error_up": "err_up"},
    {"x_low": 1, "x_high": 2, "y": 3},
)
PUBLISHED = {
    "sobral2013_halpha_lf": ({"redshift": "z", "x": 3, "x_half_width": 4} | LOG_PHI, DEX),
    "baldry2012_smf": ({"x": 1, "x_half_width": 2, "lower_limit": 5} | PHI, H),
    "driver2022_smf": ({"x": 1} | LOG_PHI, DEX | {"y_scale": 10**0.0807}),
    "muzzin2013_smf": (SLICED | {"y": "log_phi"} | DOWN_UP, DEX | {"imf": "kroupa"}),
    "weaver2023_smf": (SLICED | PHI, H),
    "bouwens2021_uvlf": ({"redshift": "z", "x": "mag", "upper_limit": 5} | PHI, H),
    "donnan2024_uvlf": ({"redshift": "z", "x": "mag", "y": "phi"} | DOWN_UP, H),
    "madau2014_sfrd": (HISTORY | DOWN_UP, DEX | {"imf": "salpeter"}),
    "driver2018_sfrd": (HISTORY | {"error": "err"}, DEX),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_tables_give_the_shipped_ones(name):
    shipped, (columns, units) = load_all(SHIPPED / f"{name}.csv", curves=False), PUBLISHED[name]
    statistic = next(iter(shipped.values())).statistic
    found = load_all(shared(f"observations/{name}.csv"), statistic, columns=columns, units=units)
    assert found.keys() == shipped.keys()
    for key, data in found.items():
        read, expected = (pd.DataFrame(d.as_read()).astype(float) for d in (data, shipped[key]))
        np.testing.assert_allclose(read, expected[read.columns], rtol=1e-4)


def test_the_shipped_covariance_gives_the_published_errors():
    data = load_one(SHIPPED / "zehavi2011_wp.csv", x_range=[1, 20])
    errors = np.log(10) * np.sqrt(np.diag(data.covariance)) * data.y
    assert errors == pytest.approx(np.subtract(data.high, data.y), rel=0.04)
