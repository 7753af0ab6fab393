"""Users' tables, as they are found, give the points of a clean one or a message with the cause."""

import numpy as np
import pytest
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st

from galcal.errors import InputError
from galcal.home import HOME
from galcal.problem.data.dataset import Units
from galcal.problem.data.units import convert_x, convert_y
from galcal.problem.statistics.quantities import STATISTICS
from tests.problem.loading import load_all, load_one

CLEAN = "x,y,error\n-22.5,0.00125,0.0005\n-22,0.005,0.001\n-21.5,0.0075,0.002\n"


def load(tmp_path, text, statistic="k_lf", **keys):
    path = tmp_path / "data.txt"
    path.write_bytes(text.encode())
    return load_one(path, statistic, **keys)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "\t\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", " # a remark, with 2 commas,\n"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("0.00125", "1.25D-3"),
        CLEAN.upper(),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "# " + CLEAN,
        "K band luminosity function, 2012\n\n" + CLEAN,
        "Table 2\n" + CLEAN.replace(",", " "),
        "Table 2,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.split("\n", 1)[1],
        CLEAN.replace("x,y,error", "mag,phi,phi_err"),
        CLEAN + "-21,0,0\n0,0,0\n0,0,0\n",
        '"x","y","error"\n"-21.5","0.0075","0.002"\n-22,0.005,0.001\n-22.5,0.00125,0.0005\n',
        "error,y,x\n0.0005,0.00125,-22.5\n0.001,0.005,-22\n0.002,0.0075,-21.5\n",
    ],
)
def test_a_messy_table_equals_the_clean_one(tmp_path, text):
    data = load(tmp_path, text)
    assert data == load(tmp_path, CLEAN)
    assert (data.x, data.y) == ([-22.5, -22, -21.5], [0.00125, 0.005, 0.0075])
    assert data.high == [0.00175, 0.006, 0.0095]


@pytest.mark.parametrize("name", ["data.ecsv", "data.fits"])
def test_astropy_formats(tmp_path, name):
    Table.read(CLEAN, format="ascii.csv").write(tmp_path / name)
    assert load_one(tmp_path / name, "k_lf") == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.005,", "nan,"), "line 3: y is NaN"),
        (CLEAN.replace("0.005,", ","), "line 3: y is NaN"),
        (CLEAN.replace("0.005,", "-2.3,"), "line 3: y is negative.*y: log"),
        (CLEAN.replace("0.005,", "O.005,"), "line 3: 'O.005'"),
        (CLEAN.replace("-22.5,0.00125,0.0005", "-22.5,O.001,O.0005"), "line 2"),
        (CLEAN.replace("-22.5,", "#DIV/0!,"), "line 2: '#DIV/0!'"),
        (CLEAN.replace("-22,", "-22.5,"), "line 3: duplicate x"),
        (CLEAN.replace("-22,", "-22,7,"), "line 3: 4 values where 3"),
        ("z_min,z_max,z,n\n1,2,1.5,7\n", "say which columns"),
        ("x;y\n1;1,234\n2;2,500\n", "decimals or thousands"),
        ("x,y\n", "no rows of numbers"),
        ("x,y\n" + "".join(f"{i},1\n" for i in range(5001)), "1 to 5000"),
        ("#" * 5_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_table_names_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_declared_units(tmp_path):
    units = {"y": "log", "magnitudes": "vega", "h": 0.5, "per_bin": 0.25}
    columns = {"x": 1, "y": 2, "error_down": 4, "error_up": 3}
    data = load(tmp_path, "-24 -3 +1 -2\n", units=units, columns=columns)
    assert data.x == pytest.approx([-24 + 1.87 + 5 * np.log10(2)])
    assert [*data.low, *data.y, *data.high] == pytest.approx(32 * np.array([1e-5, 1e-3, 1e-2]))
    assert data.sigma() == pytest.approx([1.5])
    counts = load(tmp_path, "0.5 2\n", "smg_counts", units={"area": "arcmin2", "x": "log"})
    assert (counts.x, counts.y) == (pytest.approx([10**0.5]), [7200])


def test_an_assumed_error(tmp_path):
    assert load(tmp_path, "-20 1\n-21 7\n", error_dex=0.1).sigma() == pytest.approx([0.1, 0.1])


def test_a_unit_that_would_be_ignored_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"units\.magnitudes does not apply"):
        load(tmp_path, "1 2\n", "smg_counts", units={"magnitudes": "vega"})


def test_a_covariance_must_fit(tmp_path):
    (tmp_path / "c").write_text(".02 .01 0\n.01 .02 0\n0 0 .02\n")
    assert load(tmp_path, CLEAN, covariance=tmp_path / "c").covariance[0] == [0.02, 0.01, 0]
    (tmp_path / "c").write_text("1 2 0\n2 1 0\n0 0 1\n")
    with pytest.raises(InputError, match="positive definite"):
        load(tmp_path, CLEAN, covariance=tmp_path / "c")


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0.4, 1), st.floats(6, 11), st.floats(1e-8, 1))
def test_a_mass_function_is_the_same_for_any_h(h, log_mass, density):
    """Observed HI masses scale as distance squared, and densities as its inverse cube."""
    statistic, mass = STATISTICS["hi_mf"], np.array([10**log_mass / h**2])
    for x, scale in ((mass, "linear"), (np.log10(mass), "log")):
        assert convert_x(x, Units(h=h, x=scale), statistic) == pytest.approx([log_mass])
    log_density = np.log10([density * h**3])
    assert convert_y(log_density, Units(h=h, y="log"), statistic) == pytest.approx([density])


@pytest.mark.parametrize(
    "path", sorted(HOME.glob("config/observations/*.csv")), ids=lambda p: p.stem
)
def test_shipped_tables_state_their_source_and_units(path):
    text = path.read_text()
    assert all(f"\n# {key}: " in "\n" + text for key in ("label", "source", "x", "y"))
    for data in load_all(path).values():
        assert data.caveat or "substitute" not in data.label
