"""Each kind of table gives its right reading, or a message with the key that settles it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from ruamel.yaml import YAML

from galcal.errors import InputError
from galcal.problem.statistics.curves import read_curves
from galcal.tabular.cells import parse
from tests.problem.loading import load_one

FOLDER = Path(__file__).with_name("tables")
CASES = YAML(typ="safe").load(FOLDER / "cases.yaml")
X, Y, ERROR = [-23.0, -22.0, -21.0], [1.5e-4, 2.5e-3, 5.0e-3], [2e-5, 3e-4, 4e-4]
NAMED = {"columns": {"x": "M", "y": "phi", "error": "err"}}
NUMBERED = {"columns": {"x": 1, "y": 2, "error": 3}}


def rows(form):
    return "".join(form.format(*row) + "\n" for row in zip(X, Y, ERROR, strict=True))


def load(tmp_path, text, **keys):
    (tmp_path / "data.txt").write_text(text)
    return load_one(tmp_path / "data.txt", **keys)


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    keys = {
        key: FOLDER / name / value if key in ("file", "covariance") else value
        for key, value in case["keys"].items()
    }
    if "refused" in case:
        with pytest.raises(InputError, match=case["refused"]):
            load_one(h=0.7, **keys)
    found = load_one(h=0.7, **keys | case.get("remedy", {})).as_read()
    for column, expected in pd.read_csv(FOLDER / name / "expected.csv").items():
        np.testing.assert_allclose(np.array(found[column], float), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.3300-192", (1.33e-192,)),
        ("-1.2500+101", (-1.25e101,)),
        ("1.5D-3", (1.5e-3,)),
        ("1,5e-3", (1.5e-3,)),
        (r"$1.5\times10^{-3}$", (1.5e-3,)),
        ("1.5 × 10⁻³", (1.5e-3,)),
        ("1.5x10-3", (1.5e-3,)),
        ("$10^{-3}$", (1e-3,)),
        ("$-$21.5", (-21.5,)),
        (r"2.5\tablenotemark{a}", (2.5,)),
        ("2.5$^{b}$", (2.5,)),
        ("2 +/- 0.5", (2, 0.5, 0.5)),
        (r"2 $\pm$ 0.5", (2, 0.5, 0.5)),
        (r"$(2 \pm 0.5) \times 10^{-4}$", (2e-4, 5e-5, 5e-5)),
        ("(2±0.5)e-4", (2e-4, 5e-5, 5e-5)),
        ("0.002±5e-4", (2e-3, 5e-4, 5e-4)),
        ("$-2_{-0.3}^{+0.1}$", (-2, 0.3, 0.1)),
        ("2$^{+0.1}_{-0.3}$", (2, 0.3, 0.1)),
        ("2 +0.1/-0.3", (2, 0.3, 0.1)),
        ("1.234+100-200", (1.234, 200, 100)),
        (r"$-5^{+0.5}_{-\infty}$", (-5, np.inf, 0.5)),
        (r"$\leq 3$", (3, np.nan, np.nan, 1)),
        ("> -2.5", (-2.5, np.nan, np.nan, -1)),
    ],
)
def test_cells(text, expected):
    whole = [*expected, *(np.nan, np.nan, np.nan, 0)[len(expected) :]]
    np.testing.assert_allclose(parse(text), whole, rtol=1e-12)


@pytest.mark.parametrize(
    "text",
    ["1 234", "1_000", "9.0-9.5", "10-100", "0.5-100", "74%", "1.2(3)", "1.2±0.3e-4", "1..2"],
)
def test_cells_that_could_be_misread_are_no_numbers(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("| M | phi | err |\n|---|---|---|\n" + rows("| {} | {} | {} |"), NAMED),
        ("+--+--+\n| M | phi | err |\n+==+==+\n" + rows("| {} | {} | {} |") + "+--+--+\n", NAMED),
        ("M | phi | err\n--+--+--\n" + rows("{} | {} | {}"), NAMED),
        ("=== === ===\nM phi err\n=== === ===\n" + rows("{} {} {}") + "=== === ===\n", NAMED),
        ("M phi err\n(mag) (Mpc^-3 mag^-1) (Mpc^-3 mag^-1)\n" + rows("{} {} {}"), NAMED),
        ("M phi err\n(1) (2) (3)\n" + rows("{} {} {}"), NAMED),
        ("M,phi,err\nAB,galaxies,galaxies\n" + rows("{},{},{}"), NAMED),
        ("M,phi,err\n,1/Mpc3,1/Mpc3\n" + rows("{},{},{}"), {}),
        ("# M phi err\n# [mag] [Mpc-3] [Mpc-3]\n# ------\n" + rows("{} {} {}"), NAMED),
        ("K band LF\nM phi err\n" + rows("{} {} {}"), NAMED),
        ("Table 2: 3 bins at z = 0.1\n" + rows("{} {} {}") + "1 sigma errors are given.\n", {}),
        ("M,phi,err\n" + rows("{},{},{}") + "Note: h = 0.7, and 3 bins, all complete\n", {}),
        ("-23 15e-5 2e-5 no no no no\n-22 25e-4 3e-4 1 1 1 1\n-21 5e-3 4e-4 1 1 1 1", NUMBERED),
        (rows("{} & ${} \\pm {}$"), {}),
        ("M phi\n" + rows("{} {} ± {}"), {}),
        (rows("{} {} +/- {}"), {}),
        ("M;phi\n" + rows("{};{} ± {}").replace(".", ","), {}),
        (",0,1,2\n0,-23.0,1.5e-4,2e-5\n1,-22.0,2.5e-3,3e-4\n2,-21.0,5e-3,4e-4\n", {}),
        ('"M" "phi" "err"\n"1" -23 1.5e-4 2e-5\n"2" -22 2.5e-3 3e-4\n"3" -21 5e-3 4e-4\n', {}),
        (
            "x,y,y_low,y_high\n-23,15e-5,13e-5,17e-5\n-22,25e-4,22e-4,28e-4\n-21,5e-3,46e-4,54e-4",
            {},
        ),
        ("x,y,err_lo,err_hi\n" + rows("{0},{1},{2},{2}"), {}),
        (
            "M\tn\tphi\terr\tc\n-23\t4\t15e-5\t2e-5\t\n-22\t\t25e-4\t3e-4\t2\n-21\t\t5e-3\t4e-4\t3",
            NAMED,
        ),
        ("M    n  phi   err\n-23  4  15e-5 2e-5\n-22     25e-4 3e-4\n-21  12 5e-3  4e-4\n", NAMED),
        (rows("{} {} {}") + "-20 -999 -999\n-19 ... ...\n-18 -- --\n", {}),
        (rows("{} {} {}") + "-20 nan nan\n-19 7 7\n", {"missing": ["blank", 7]}),
        (
            "a b\n1 2.5\n2 3.5\n\nSecond table\nM phi err\n" + rows("{} {} {}"),
            NAMED | {"lines": [5, 9]},
        ),
        (
            "\\begin{table}\n\\caption{Bins at $z=0$}\n\\begin{tabular}{ccc}\n\\hline\n"
            "M & phi & err \\\\\n(mag) & (Mpc$^{-3}$) & \\\\ \\hline\n"
            + rows("${}$ & {} & {} \\\\[2pt] % a remark")
            + "\\hline\n\\end{tabular}\n\\end{table}\n",
            NAMED,
        ),
        (
            "\\begin{deluxetable}{cc}\n\\tablecaption{LF}\n"
            "\\tablehead{\\colhead{M} & \\colhead{phi}}\n\\startdata\n"
            + rows("{} & ${} \\pm {}$ \\\\")
            + "-20 & \\nodata\n\\enddata\n\\tablecomments{All of 3 fields.}\n\\end{deluxetable}\n",
            {"columns": {"x": "M", "y": "phi"}},
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_other_tables_of_each_kind(tmp_path, text, keys):
    data = load(tmp_path, text, **keys)
    assert (data.x, data.y) == (X, Y)
    assert data.high == pytest.approx(np.add(Y, ERROR))


@pytest.mark.parametrize(
    "kind",
    ["ipac", "mrt", "ecsv", "rst", "latex", "aastex", "tab", "fixed_width", "fixed_width_two_line"],
)
def test_what_astropy_writes(tmp_path, kind):
    table = Table([X, Y, ERROR], names=["M", "phi", "err"], units=["mag", "Mpc-3", "Mpc-3"])
    table.write(tmp_path / "data.txt", format=f"ascii.{kind}")
    data = load_one(tmp_path / "data.txt", **NAMED)
    assert (data.x, data.y, data.high) == (X, Y, pytest.approx(np.add(Y, ERROR)))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("0,1\n" + rows("{},{}"), {}, "line 1: '0,1' may number the columns"),
        ("M phi err\n1 2 3\n" + rows("{} {} {}"), {}, "line 2: '1 2 3' may number"),
        ("-23  4  15e-5\n-22     25e-4  2\n-21  7  5e-3\n", NUMBERED, "not aligned"),
        ("-23 4 15e-5 1\n-22 25e-4 2\n-21 7 5e-3 1\n", NUMBERED, "line 2: 3 values where 4"),
        ("-25 1 1\nz = 2, second field\n" + rows("{} {} {}"), {}, "line 2: .*`lines`"),
        ("x,y,error\nabc,1,def\n" + rows("{},{},{}"), {}, "line 2: 'abc'"),
        ("x,y,error\n" + rows("{},{},{}") + "Total,7.65e-3,\n", {}, "line 5: 'Total'"),
        ("x,y,boot_unc\n" + rows("{},{},{}"), {}, "'boot_unc' would go unused"),
        ("x,y,is_limit\n" + rows("{},{},0"), {}, "'is_limit' would go unused"),
        ("x,y,upper_limit\n" + rows("{},{},2"), {}, "'2' .* neither true"),
        ("9 9.5 0.3\n9.5 10 0.2\n10 11 0.1\n", {}, "x_low"),
        ("1 -2.1\n2 -2.3\n3 -2.6\n4 -9.99\n", {"units": {"y": "log"}}, r"missing: \[-9.99\]"),
        ("0.5 0\n1 -2.1\n2 -2.3\n3 -2.6\n", {"units": {"y": "log"}}, r"missing: \[0\]"),
        ("1 2\n2 -1\n3 0.5\n4 -99\n", {"compare": "linear"}, r"missing: \[-99\]"),
        (rows("{} {} {}") + "-24 1e-6 -1\n", {}, "line 4: .*zero_error"),
        ("9 -2\n10 -2.4\n12 -10\n13 -10\n", {"units": {"y": "log"}}, r"missing: \[-10\]"),
        ("m,phi,m_err\n" + rows("{},{},{}"), {}, "say which columns"),
        (rows("{} {} {}") + "-20 6e-3 5e-4 is from another survey\n", {}, "line 4: 7 values"),
        (rows("{} {} 0.2"), {}, "not dex or per cent"),
        (rows("{} {} ± {} 7"), {"columns": {"x": 1, "y": 2, "error": 3}}, "its own errors"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_ambiguous_tables_are_refused(tmp_path, text, keys, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text, **keys)


def test_a_limit_needs_no_error_after_it(tmp_path):
    data = load(tmp_path, "M phi err\n-24.25 < 7e-6\n" + rows("{} {} {}"))
    assert (data.y, data.limit) == ([7e-6, *Y], [1, 0, 0, 0])


@pytest.mark.parametrize("header", ["dataset,x,y\n", ""])
def test_model_output_from_fortran_with_a_name_of_digits(tmp_path, header):
    (tmp_path / "out").write_text(header + "850,-28,1.275343-122\n850,-27,-2.5E-01\n007,1,2\n")
    curves = {name: curve.tolist() for name, curve in read_curves(tmp_path / "out").items()}
    assert curves == {"850": [[-28, -27], [1.275343e-122, -0.25]], "007": [[1], [2]]}


def test_a_curve_split_by_two_spellings_of_its_name_is_refused(tmp_path):
    (tmp_path / "out").write_text("lf,1,2\nLF,2,3\nlf,3,4\n")
    with pytest.raises(InputError, match="parts of one data set"):
        read_curves(tmp_path / "out")


def test_plain_tables_need_neither_astropy_nor_pandas(tmp_path):
    (tmp_path / "out").write_text("dataset   x     y\nlf        1   2.5\ncounts  1.5     3\n")
    code = f"""
import sys
from pathlib import Path
from galcal.problem.data.dataset import Dataset
from galcal.problem.data.observations import load_observations
from galcal.problem.statistics.curves import read_curves
read_curves(Path({str(tmp_path / "out")!r}))
dataset = Dataset(file={str(FOLDER / "header-x-y-dy/lf.csv")!r})
load_observations("lf", dataset, {{}}, curves=True, h=None)
assert not {{"astropy", "pandas", "scipy"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
