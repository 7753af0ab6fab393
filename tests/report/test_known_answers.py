"""A straight line fitted to two data sets that disagree, where every table has a closed form."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from galcal.report.analysis.caveats import outside_posterior
from galcal.report.closing import answer_lines
from tests.report.browser import check_variant, opened
from tests.report.pdflatex import typeset_tables
from tests.report.studies import line

pytestmark = pytest.mark.xdist_group("line")
SIGMA = 0.1
"""Of each of the eight points, in dex. Their mean level is 1.2."""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    likelihood = {"kind": "gaussian", "discrepancy": 0}
    method = {"runs": 40, "waves": False, "holdout": 5, "verify": 6, "likelihood": likelihood}
    variants = {"flat": {}, "tilted": {"parameters": {"tilt": [-1, 1]}}}
    return line(tmp_path_factory.mktemp("line"), method, variants=variants)


def test_the_parameter_table(results):
    (row,) = results.table("parameters").to_dict("records")
    found = [row[column] for column in ("p2.5", "p16", "median", "p84", "p97.5")]
    width = SIGMA / np.sqrt(8)
    assert found == pytest.approx(1.2 + width * np.array([-1.96, -1, 0, 1, 1.96]), abs=0.15 * width)
    assert row["best"] == pytest.approx(1, abs=0.2) and row["posterior"] == "verified"


def test_a_best_fit_outside_the_posterior_is_pointed_out(results):
    assert any("outside the 95% range of level" in text for text in results.summary["caveats"])
    free = pd.DataFrame({"parameter": ["flat"], "best": [1.0], "p2.5": [0.025], "p97.5": [0.975]})
    assert not outside_posterior(free)


def test_the_verdict_and_chi2(results):
    level = results.best["parameters"]["level"]
    assert results.best["chi2"] == pytest.approx(
        4 * ((level - 1) ** 2 + (level - 1.4) ** 2) / 0.1**2
    )
    assert results.best["points"] == 8
    assert results.summary["verdict"]["posterior"] == "verified"


def test_the_evidence_prefers_the_simpler_variant(results):
    like = multivariate_normal(np.zeros(8), SIGMA**2).logpdf(np.repeat([0.2, -0.2], 4))
    log_z = like + np.log(np.sqrt(2 * np.pi / 8) * SIGMA / 2)
    assert results.summary["evidence"]["log_z"] == pytest.approx(log_z, abs=0.2)
    comparison, occam = results.summary["comparison"], np.log(np.sqrt(2 * np.pi / 10) * SIGMA / 2)
    assert comparison["variants"]["tilted"]["log_bayes_factor"] == pytest.approx(occam, abs=0.3)
    assert (comparison["preferred"], comparison["verified"]) == ("flat", True)
    assert any(comparison["text"] in text for text in answer_lines(results.summary))


def test_the_tension_table(results):
    """The absolute error is least at the level of whichever data set is heavier."""
    table = results.table("tension")
    a = table["weight"].where(table["swept"] == "a", 2)
    b = table["weight"].where(table["swept"] == "b", 1)
    table, level = table[a != b], np.where(a > b, 1, 1.4)[a != b]
    assert len(table) == 9
    assert list(table["best_level"]) == pytest.approx(level, abs=0.005)
    assert list(table["error_a"]) == pytest.approx(level - 1, abs=0.005)
    assert list(table["error_b"]) == pytest.approx(1.4 - level, abs=0.005)


def test_the_summary_is_strict_json_and_counts_every_run(results):
    summary = json.loads((results.root / "summary.json").read_text(), parse_constant=pytest.fail)
    ids = {run for variant in results.variants.values() for run in variant.runs["id"]}
    assert summary["cost"]["full_runs"] == len(ids)
    assert summary["variants"]["tilted"]["cost"]["full_runs"] == len(
        results.variants["tilted"].runs
    )


def test_the_tables_compile(results, tmp_path):
    typeset_tables(results, tmp_path)


def test_after_back_the_explorer_shows_the_variant_that_it_names(results, tmp_path):
    (tmp_path / "other.html").write_text("<p>Another page")
    with opened(results) as page:
        check_variant(page, results, "flat")
        page.locator("#variant").select_option(label="tilted")
        check_variant(page, results, "tilted")
        page.goto((tmp_path / "other.html").as_uri())
        page.go_back()
        page.evaluate("new Promise((done) => setTimeout(done, 50))")
        check_variant(page, results, page.locator("#variant option:checked").inner_text())
