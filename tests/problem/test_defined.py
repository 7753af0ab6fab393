"""Statistics that users define, against the same sums over the catalogue itself."""

import numpy as np
import pytest
from pydantic import ValidationError

from galcal import plugins
from galcal.problem.cosmology import Cosmology
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.defined import DefinedStatistic
from galcal.problem.statistics.observables import measure_of
from galcal.problem.statistics.tables import histograms
from tests.problem.loading import load_one

RNG = np.random.default_rng(0)
LOG_MASS, WEIGHT = RNG.uniform(8, 12, 100_000), RNG.random(100_000)
COLOUR = RNG.normal(0.3 * (LOG_MASS - 10), 0.2)
CATALOGUE = {"stellar_mass": 10**LOG_MASS, "colour": COLOUR, "weight": WEIGHT}
EDGES = [(9.0, 9.5), (10.0, 11.0)]
IN_BIN = [(low <= LOG_MASS) & (high > LOG_MASS) for low, high in EDGES]
BLUE = {"kind": "histogram", "x": "stellar_mass", "where": {"colour": [None, 0]}}


@pytest.fixture
def load(tmp_path):
    def load(definition):
        path = tmp_path / "data.csv"
        path.write_text("x_low,x_high,y\n" + "".join(f"{a},{b},0.5\n" for a, b in EDGES))
        defined = {"mine": DefinedStatistic(**definition)} if definition else {}
        data = load_one(path, "mine", defined=defined, curves=False)
        return Observation.model_validate_json(data.model_dump_json())

    return load


def predict(data):
    """From the sum of two halves' tables."""
    halves = [{name: column[i::2] for name, column in CATALOGUE.items()} for i in (0, 1)]
    ((name, _),) = data.tables().items()
    table = sum(histograms([half], data.tables())[name] for half in halves)
    assert table.astype("f4").nbytes < 36_000
    return measure_of(data, [0.0], Cosmology().distances)({0.0: {name: table}})[0]


def test_a_histogram_with_a_selection(load):
    counts = np.array([WEIGHT[rows & (COLOUR < 0)].sum() for rows in IN_BIN])
    assert predict(load(BLUE)) == pytest.approx(counts / [0.5, 1])


def test_a_fraction(load):
    data = load({"kind": "fraction", "x": "stellar_mass", "counted": {"colour": [0.1, None]}})
    expected = [np.average(COLOUR[rows] >= 0.1, weights=WEIGHT[rows]) for rows in IN_BIN]
    assert predict(data) == pytest.approx(expected)


def test_a_median_that_may_be_negative(load):
    y = {"column": "colour", "range": [-1, 1]}
    data = load({"kind": "median", "x": "stellar_mass", "y": y})
    expected = [
        float(np.quantile(COLOUR[rows], 0.5, weights=WEIGHT[rows], method="inverted_cdf"))
        for rows in IN_BIN
    ]
    assert data.linear and predict(data) == pytest.approx(expected, abs=5e-3)  # 0.1 fine bins


def test_a_table_is_named_by_its_content_alone(load):
    first = load(BLUE)
    relabelled = load(BLUE | {"title": "$", "x": {"column": "stellar_mass", "label": "M"}})
    assert relabelled.fitted_content() == first.fitted_content()
    for change in ({"where": {"colour": [None, 0.1]}}, {"where": {}}, {"x": "bh_mass"}):
        other = load(BLUE | change)
        assert other.tables().keys() != first.tables().keys()
        assert other.fitted_content() != first.fitted_content()


def test_starbursts_that_are_sampled_apart_are_neither_doubled_nor_lost():
    bursts = dict.fromkeys(("halpha", "halo_mass", "weight"), np.ones(1))
    catalogues = [bursts | {"stellar_mass": np.ones(1)}, bursts]

    def count(**keys):
        table = DefinedStatistic(kind="histogram", **keys).table
        return histograms(catalogues, {"mine": table})["mine"][0].sum()

    assert (count(x="halo_mass"), count(x="halpha")) == (1, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "median"}, "needs `y`"),
        ({"x": "colour"}, "range"),
        ({"x": {"column": "stellar_mass", "range": [1e8, 1e12]}}, "give log10"),
        ({"where": {"colour": [1, 0]}}, "low below high"),
        ({"where": {"colour": "> 0"}}, "tuple"),
    ],
)
def test_wrong_definitions(change, message):
    with pytest.raises(ValidationError, match=message):
        DefinedStatistic(**BLUE | change)


def test_a_statistic_from_another_package(load, tmp_path, monkeypatch):
    (tmp_path / "their_statistics.py").write_text(f"BLUE = {BLUE!r}\n")
    (info := tmp_path / "theirs-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[galcal.statistics]\nmine = their_statistics:BLUE\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(plugins, "installed", plugins.installed.__wrapped__)
    assert load(None) == load(BLUE)
