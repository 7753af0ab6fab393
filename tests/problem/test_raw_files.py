"""Published files, untouched, load from a few lines and give the points of their clean twins."""

import numpy as np
import pandas as pd
import pytest

from galcal.home import HOME
from tests.problem.loading import load_one
from tests.shared_files import shared

XYE = {"x": 1, "y": 2, "error": 3}
DOWN_UP = {"x": 1, "y": 2, "error_down": 3, "error_up": 4}
UP_DOWN = {"x": 1, "y": 2, "error_up": 3, "error_down": 4}
PER_SR = {"h": 0.75, "x_scale": 4 * np.pi}
SHIPPED = {
    "lfk_z0_driver12.data": (
        "driver2012_lf_k",
        "k_lf",
        {"columns": XYE, "units": {"per_bin": 0.5}},
    ),
    "lfr_z0_driver12.data": (
        "driver2012_lf_r",
        "r_lf",
        {"columns": XYE, "units": {"per_bin": 0.5}},
    ),
    "Kochanek01_K_z0.dat": (
        "kochanek2001_lf_k",
        "k_lf",
        {"units": {"y": "log", "magnitudes": "vega"}},
    ),
    "HIMF_Zwaan2005.dat": (
        "zwaan2005_hi_mf",
        "hi_mf",
        {"columns": DOWN_UP, "units": {"y": "log", "h": 0.75}},
    ),
    "lf850_vlahakis05_OS.data": ("vlahakis2005_lf_850", "lf_850", {"units": PER_SR}),
    "lf850_dunne2000.data": ("dunne2000_lf_850", "lf_850", {"units": PER_SR, "lines": [17, 99]}),
    "Shen+03_early.txt": (
        "shen2003_early_sizes",
        "early_sizes",
        {"columns": DOWN_UP, "units": {"h": 0.7}},
    ),
    "Shen+03_late.txt": (
        "shen2003_late_sizes",
        "late_sizes",
        {"columns": DOWN_UP, "units": {"h": 0.7, "y_scale": 1.34}},
    ),
    "Gallazzi_2005_ascii.txt": (
        "gallazzi2005_stellar_metallicity",
        "stellar_metallicity",
        {"columns": DOWN_UP, "units": {"y": "log", "errors": "bounds", "h": 0.7, "y_scale": 0.02}},
    ),
}


def raw(name, statistic, **keys):
    return load_one(shared(f"observations/raw/{name}"), statistic, **keys)


def twin(name):
    return pd.read_csv(shared(f"observations/{name}.csv"), comment="#")


@pytest.mark.parametrize("name", SHIPPED)
def test_raw_files_give_the_shipped_tables(name):
    shipped, statistic, keys = SHIPPED[name]
    found = raw(name, statistic, **keys)
    expected = load_one(HOME / f"config/observations/{shipped}.csv", statistic)
    for column in ("x", "y", "low", "high"):
        assert getattr(found, column) == pytest.approx(getattr(expected, column), rel=2e-3)


def test_submillimetre_counts():
    data = raw("ncts850_knudsen08.data", "smg_counts", columns=UP_DOWN, units={"area": "arcmin2"})
    assert data.y == pytest.approx(3600 * twin("knudsen2008_counts_850")["n_cum"])
    geach = twin("geach2017_counts_850")
    data = raw("ncts850cum_Geach2017.data", "smg_counts", columns=UP_DOWN, units={"x_shift": -0.5})
    assert (data.x, data.y) == (list(geach["flux_limit"]), list(geach["n_cum"]))
    data = raw(
        "ncts850_Geach2017.data", "smg_counts", columns=DOWN_UP, units={"counts": "differential"}
    )
    assert data.differential and data.y == list(geach["dnds"])


def test_a_redshift_distribution_is_normalised():
    data = raw(
        "ncts870_Dudzeviciute19.data", "smg_dndz", columns=DOWN_UP, units={"errors": "bounds"}
    )
    clean = twin("dudzeviciute2020_dndz_5mjy").query("0.8 < z < 6")
    assert data.y == pytest.approx(clean.iloc[:, 1] / (0.2 * clean.iloc[:, 1].sum()), rel=2e-3)


def test_one_table_out_of_several():
    columns = {"x": 2, "y": 5, "error": 6}
    data = raw(
        "Colbert13_Halpha.dat", "halpha_lf", columns=columns, where={1: 1.2}, units={"h": 0.7}
    )
    clean = twin("colbert2013_halpha_lf").query("z == 1.2")
    assert data.x == pytest.approx(clean["log_lum"] + np.log10(0.49))
    assert data.y == pytest.approx(clean["phi"] / 0.343)
    columns = {"x": 2, "y": 9, "error_up": 10, "error_down": 11}
    data = raw(
        "Mehta2015_Halpha.dat",
        "halpha_counts",
        columns=columns,
        where={1: 0},
        units={"x_scale": 1e-16},
    )
    clean = twin("mehta2015_halpha_counts").query("z_min == 0.7 and z_max == 1.5")
    assert set(data.y) < set(clean["n_cum"]) and data.x[1] == 2e-16


def test_single_galaxies_and_ecsv():
    columns = {"x": 5, "y": 1, "error_up": 2, "error_down": 3}
    data = raw(
        "MBH_sigma_Mbulge_HaeringRix2004.dat",
        "bh_bulge",
        columns=columns,
        units={"x": "linear", "h": 0.7},
    )
    assert sorted(data.y) == pytest.approx(sorted(0.7 * twin("haring2004_bh_bulge")["m_bh"]))
    columns = {"x": "log_M", "y": "D", "error": "D_err"}
    data = raw(
        "gama_smf_morph.ecsv",
        "stellar_mf",
        columns=columns,
        units={"y": "log", "h": 0.7},
        x_range=[6, 10],
    )
    assert data.y[0] == pytest.approx(10**-1.080 / 0.343)
    data = raw(
        "Cole01_JK_z0.dat",
        "k_lf",
        columns={"x": 1, "y": 4, "error": 5},
        units={"magnitudes": "vega"},
    )
    assert (data.x[-1], data.y[-1]) == pytest.approx((-18 + 1.87, 3.1315561e-03))
