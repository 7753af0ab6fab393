"""Results stored in format 1 open whole, and their campaign goes on, in every later version.

Never regenerate or edit tests/format1 or tests/format1_wrapped.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import galcal
from galcal.campaign.campaign import Campaign
from galcal.campaign.config import Config
from galcal.campaign.status import describe_status
from galcal.campaign.validate import open_study
from galcal.jobs.in_process import make
from galcal.methods.emulator.storage import load_emulator
from galcal.problem.statistics.tables import COUNT, DENSITY, TABLES
from galcal.store.runfile import combine, read_run
from tests.store.imported import read_import

FOLDER = Path(__file__).with_name("format1")
WRAPPED = FOLDER.with_name("format1_wrapped")


def test_results_load_and_predict_as_they_did():
    results = galcal.load(FOLDER / "results/toy")
    assert results.runs["objective"].min() == pytest.approx(results.best["objective"])
    assert list(results.posterior) == ["level", "slope"]
    curves = results.emulator.predict(results.best["parameters"]).values()
    stored = results.table("fit")["best_emulated"]
    assert np.concatenate([curve.y for curve in curves]) == pytest.approx(stored, rel=1e-5)


def test_the_ledger_and_store_need_no_new_run(tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    config = Config(study=str(tmp_path / "study.yaml"), results=str(tmp_path / "results"))
    status = describe_status(open_study(config))
    assert "11 done, 0 pending, 1 failed; 0 more may be proposed" in status
    assert f"best objective {galcal.load(tmp_path / 'results/toy').best['objective']:.4f}" in status
    assert "the solver diverged" in status


def stored_runs(folder):
    return sorted(path.name for path in folder.glob("results/store/runs/*/*"))


def test_the_study_goes_on_to_a_new_report(tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    results = galcal.calibrate(tmp_path / "study.yaml", results=tmp_path / "results")
    before = galcal.load(FOLDER / "results/toy")
    assert results.best["parameters"] == before.best["parameters"]
    assert galcal.load(tmp_path / "results/toy/previous").best["id"] == before.best["id"]
    assert stored_runs(tmp_path) == stored_runs(FOLDER)
    assert len((tmp_path / "calls.log").read_text().splitlines()) == 1


@pytest.mark.parametrize("edited", [False, True])
def test_runs_behind_a_wrapper_keep_their_addresses_unless_they_are_stale(tmp_path, edited):
    """Format 1 did not look behind the wrapper, so it knew this model by another hash."""
    shutil.copytree(WRAPPED, tmp_path, dirs_exist_ok=True)
    if edited:
        (model := tmp_path / "model.py").write_text(model.read_text().replace("0.02 *", "0.03 *"))
    config = Config(study=str(tmp_path / "study.yaml"), results=str(tmp_path / "results"))
    with Campaign(open_study(config), config.resources.simulate) as campaign:
        make(campaign, campaign.advance(1, execute=True))
        step = campaign.advance(1, execute=False)
    assert bool(step.missing) == bool(campaign.rounds[step.name].requests) == edited
    assert stored_runs(tmp_path) == stored_runs(WRAPPED)


def test_histograms_keep_their_bins():
    """The file holds one galaxy, of weight 0.5, whose values are in galaxy.csv."""
    galaxy = dict(np.loadtxt(FOLDER / "galaxy.csv", str, delimiter=","))
    catalogue = {column: np.array([float(value)]) for column, value in galaxy.items()}
    tables = combine(list(read_run(FOLDER / "histograms.h5").values()))
    assert len(tables) == 17
    for name, table in tables.items():
        assert (table == TABLES[name].fill(catalogue)).all()
    assert (tables["mag_k"][COUNT].sum(), tables["mag_k"][DENSITY].sum()) == (1, 0.5)


def test_imported_runs_and_networks_open():
    (run,) = read_import(FOLDER / "results/store/imports/old.h5")
    assert (run.name, run.parameters, run.curves["a"].tolist()) == ("r", {"p": 2}, [[1], [3]])
    mean, sigma = load_emulator([FOLDER / "network.h5"]).predict(np.array([[0.3, 0.6]]))
    expected = np.loadtxt(FOLDER / "network.csv", delimiter=",")
    assert np.concatenate([mean, sigma]) == pytest.approx(expected, rel=1e-3, abs=1e-4)
