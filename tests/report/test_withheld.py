"""Emulated numbers are shown only where the emulator has passed a test."""

import numpy as np

from tests.report.browser import opened
from tests.report.studies import SHORT_CHAINS, line


def test_with_no_hold_out_only_the_posteriors_neighbourhood_is_trusted(tmp_path):
    method = {"runs": 24, "waves": False, "holdout": 0, "verify": 6, "sampler": SHORT_CHAINS}
    likelihood = {"kind": "gaussian", "discrepancy": 0}
    results = line(
        tmp_path, method | {"likelihood": likelihood}, parameters={"level": [0, 2], "tilt": [-1, 1]}
    )
    assert results.summary["withheld"].keys() == {"sensitivity"}
    assert results.table("sensitivity").empty and len(results.table("tension"))
    with opened(results) as page:
        status, tilt = page.locator("#status"), page.get_by_role("slider", name="tilt")
        page.get_by_role("slider", name="level").fill("0.6")
        assert status.inner_text().startswith("Emulated")
        tilt.press("End")
        assert "no score is given" in status.inner_text() and "more runs" in status.inner_text()


def test_an_optimiser_shows_real_runs_and_what_more_would_cost(tmp_path):
    results = line(tmp_path, {"kind": "optimise", "runs": 8, "sampler": SHORT_CHAINS})
    assert results.summary["withheld"].keys() == {"posterior", "sensitivity", "tension", "explorer"}
    assert results.table("sensitivity").empty and results.table("tension").empty
    assert np.isnan(results.table("parameters")["median"]).all()
    assert np.isnan(results.table("fit")["best_emulated"]).all()
    for name in ("tables/parameters.tex", "tables/sensitivity.csv", "report.html"):
        assert "more runs" in (results.root / name).read_text()
