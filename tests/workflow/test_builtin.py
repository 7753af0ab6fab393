"""The shipped studies in miniature, on the built-in model, through real Snakemake."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import galcal
from galcal.campaign.config import Config
from galcal.campaign.validate import open_study
from galcal.document import read_yaml
from galcal.errors import InputError
from galcal.home import HOME
from galcal.problem.statistics.tables import histograms
from tests.report.browser import check_explorer
from tests.report.pdflatex import typeset_tables
from tests.workflow.harness import Project

pytestmark = pytest.mark.xdist_group("builtin")


def miniature(folder, name, free, method):
    project = Project(folder)
    study = read_yaml(HOME / f"config/studies/{name}.yaml")
    study["simulator"] |= {"resolution": "low", "cheap": False}
    study["parameters"] = {key: study["parameters"][key] for key in free}
    project.study = study | {"name": "mini", "method": method, "figures": {"dpi": 40}}
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The method of Madar et al. as published, only smaller."""
    method = read_yaml(HOME / "config/studies/madar2024.yaml")["method"] | {
        "runs": 28,
        "holdout": 4,
        "confirm": 4,
        "emulator": {"recipe": "madar", "members": 2, "epochs": 30},
        "sampler": {"kind": "metropolis", "chains": 4, "steps": 60, "jobs": 2},
    }
    project = miniature(
        tmp_path_factory.mktemp("halpha") / "work", "halpha", ["vhotdisk", "alpha_cool"], method
    )
    project.run()
    return project


@pytest.fixture(scope="module")
def results(project):
    return galcal.load(project.results / "mini")


def test_the_best_fit_is_the_best_real_run(results):
    runs, summary = results.runs, results.summary
    assert runs["role"].value_counts().to_dict() == {"design": 20, "holdout": 4, "confirm": 4}
    best = runs.loc[runs["objective"].idxmin()]
    assert summary["best"]["parameters"] == best[["alpha_cool", "vhotdisk"]].to_dict()
    assert (summary["simulator"], summary["runs"]["confirmed"]) == ("builtin", 2)
    fit = results.table("fit")
    errors = np.log10(fit["best"] / fit["observed"]).abs().groupby(fit["dataset"]).mean()
    assert errors["halpha_dndz"] == pytest.approx(summary["best"]["datasets"]["halpha_dndz"])


def test_the_report_owns_up(results):
    report = (results.root / "report.html").read_text()
    for words in ("NOT converged", "(not GALFORM)", "Substitute for Bagley", "2962 to 4331"):
        assert words in report


def test_ranges_are_called_what_they_are(results, tmp_path):
    parameters, forecasts = (
        (results.root / f"tables/{name}.tex").read_text() for name in ("parameters", "forecasts")
    )
    assert r"Laplace range (68\%, unverified)" in parameters and "Posterior (" not in parameters
    assert "Confirmed models" in forecasts and "68" not in forecasts.split(r"\hline")[1]
    counts = results.summary["forecasts"]["Euclid"]["counts"]
    assert (counts["range"], counts["verified"]) == ("confirmed models", False)
    assert counts["best"] in (counts["low"], counts["high"])
    typeset_tables(results, tmp_path)


def test_the_error_over_the_bright_half(results):
    fit = results.table("fit").query("dataset == 'k_lf'").nsmallest(9, "x")
    (found,) = results.table("features").query("dataset == 'k_lf'")["fiducial"]
    assert found == pytest.approx(np.log10(fit["fiducial"] / fit["observed"]).abs().mean())


def test_each_figure_has_both_formats_and_its_numbers(results):
    names = {path.stem for path in results.root.glob("figures/*.png")}
    assert names >= {"best_fit", "corner", "training", "emulator_accuracy", "fiducial", "weights"}
    assert names >= {
        "sensitivity",
        "one_at_a_time",
        "trade_off",
        "forecast_counts",
        "forecast_bias",
    }
    for name in names:
        assert (results.root / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (results.root / f"tables/{name}.csv").read_text().count("\n") > 1
    text = (results.folder / "best_fit.input").read_text()
    assert f"vhotdisk = {results.best['parameters']['vhotdisk']!r}" in text


def test_forecast_counts_are_the_integral_of_their_redshift_distribution(results):
    totals = results.table("forecast_totals").set_index("survey")["per_deg2_best"]
    summed = 0.1 * results.table("forecast_dndz").groupby("survey")["per_deg2_per_z_best"].sum()
    assert summed.to_dict() == pytest.approx(totals.to_dict(), rel=0.01)
    assert results.table("forecast_bias")["bias_best"].between(0.7, 5).all()


def test_a_survey_a_flux_limit_or_a_comparison_needs_no_new_design(project, tmp_path):
    edited = project.copy_to(tmp_path / "edited")
    edited.study["surveys"]["Deep"] = {"flux_limit": 5e-17, "z_range": [0.7, 1.2]}
    edited.study["comparisons"]["hi_mf"] = {"file": "zwaan2005_hi_mf"}
    assert "needed now: 0 parameter sets. No further round" in edited.run("-n")
    edited.study["datasets"]["halpha_dndz"]["flux_limit"] = 2.105e-16
    edited.study["datasets"]["hi_mf"] = {"file": "zwaan2005_hi_mf"}
    assert "needed now: 0 parameter sets. At most 8 more" in edited.run("-n")


def test_the_python_interface(results):
    curves = results.emulator.predict({"vhotdisk": [[200], [300]], "alpha_cool": [0.5, 1, 2]})
    one = results.emulator.predict({"vhotdisk": 300, "alpha_cool": 1.0, "fburst": 0.05})["k_lf"]
    assert curves["k_lf"].y.shape == curves["k_lf"].sigma.shape == (2, 3, 18)
    assert one.y == pytest.approx(curves["k_lf"].y[1, 1], rel=1e-4) and one.x[0] == -23.75
    with pytest.raises(InputError, match="vhotdisk = 900 is outside"):
        results.emulator.predict({"vhotdisk": 900})
    code = "import galcal, sys; galcal.load(sys.argv[1]).emulator.predict({}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, results.root], text=True).split()
    assert not {"tensorflow", "pandas", "matplotlib", "snakemake"} & set(loaded)


def test_chains_open_in_arviz(results):
    import arviz

    posterior = arviz.from_netcdf(results.folder / "posterior.nc").posterior
    assert posterior.sizes["chain"] == 4
    assert (posterior["vhotdisk"].to_numpy().ravel() == results.posterior["vhotdisk"]).all()


def test_the_explorer_equals_python(results, tmp_path):
    check_explorer(results, tmp_path)


def test_snakemakes_own_report(project):
    project.run("--report", "snakemake.html")
    assert "corner.png" in (project.folder / "snakemake.html").read_text()


def test_variants_share_runs_and_give_the_papers_outputs(tmp_path):
    method = {"kind": "optimise", "runs": 12, "sampler": {"jobs": 1}}
    project = miniature(tmp_path / "work", "smg", ["vhotburst", "imf_slope", "fcloud"], method)
    project.study |= {"batch": 50, "validation": {"repeats": 2, "runs": 24}}
    del project.study["variants"]["dual"]
    project.run("all", "validation")
    results = galcal.load(project.results / "mini")
    equal, weighted = (variant.runs for variant in results.variants.values())
    repeated = pd.concat(variant.table("other_runs") for variant in results.variants.values())
    full = len({*equal["id"], *weighted["id"]}) + len(repeated.groupby(["id", "replicate"]))
    assert results.summary["cost"]["full_runs"] == full < 2 * method["runs"]
    fresh = results.table("other_runs")["objective"]
    assert len(fresh) and results.best["score"]["objective"] == pytest.approx(fresh.mean())
    assert results.best["objective"] == pytest.approx(equal["objective"].min())
    assert results.summary["comparison"]["by"] == "objective"
    nearer, fit = results.table("redshifts"), results.table("fit").query("dataset == 'smg_dndz'")
    assert nearer["x_low"].min() == 0
    assert list(nearer["fiducial"][-len(fit) :]) == pytest.approx(list(fit["fiducial"]))
    assert "imf_slope" not in equal and (equal["id"][:8] == weighted["id"][:8]).all()
    assert len(project.stored()) == len(project.study["snapshots"]) * (full + 1)
    errors = [weighted[f"error_{name}"] for name in ("k_lf", "smg_counts", "smg_dndz")]
    assert list(weighted["objective"]) == pytest.approx(np.average(errors, 0, [3, 1, 1]))
    predicted = results.table("comparisons").groupby("dataset")["best"].max()
    assert len(predicted) == 12 and predicted.notna().all()
    assert (predicted.drop("wardlow_dndz") > 0).all()  # This model may make no bright source.
    for name in (
        "tables/variants.tex",
        "figures/measurements.pdf",
        "extras/validation/universal_validation.png",
    ):
        assert (results.root / name).exists()
    check_explorer(results, tmp_path)


def test_the_posterior_covers_the_parameters_of_mock_data(tmp_path):
    truth = {"vhotdisk": 260.0, "alphahot": 2.9, "alpha_cool": 0.65}
    project = miniature(tmp_path / "work", "halpha", truth, {"runs": 70, "per_round": 20})
    del project.study["surveys"], project.study["comparisons"], project.study["forecast_snapshots"]
    del project.study["datasets"]["halpha_dndz"]
    project.study["snapshots"] = [0]
    project.save()
    setup = open_study(
        Config(study=str(project.folder / "study.yaml"), results=str(project.results))
    )
    run = {0.0: histograms(setup.simulator.catalogues(setup.fiducial() | truth, {}, 0.0))}
    for name, measure in setup.full.measures.items():
        rows = zip(setup.plan.observations[name].x, measure(run)[0], strict=True)
        (project.folder / f"{name}.csv").write_text("".join(f"{x},{y}\n" for x, y in rows))
        project.study["datasets"][name] = {"file": f"{name}.csv"}
    project.run()
    posterior = galcal.load(project.results / "mini").posterior
    for name, value in truth.items():
        low, high = posterior[name].quantile([0.025, 0.975])
        assert low < value < high < low + 0.4 * np.ptp(project.study["parameters"][name])
