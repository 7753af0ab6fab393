"""`galcal run`, on each kind of model."""

import csv
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from galcal.cli import main
from galcal.home import HOME
from tests.models.galform.standins import calls, inject, make_checkout

SMF = {"smf": {"file": "baldry2012_smf", "x_range": [8, 11]}}


def galcal_run(study, *options, into="out"):
    folder, results = study.parent / into, str(study.parent / "results")
    main(["run", str(study), "--results", results, "--into", str(folder), *options])
    return folder, json.loads((folder / "run.json").read_text())


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def write_study(folder, **content):
    (path := folder / "study.yaml").write_text(json.dumps(content))
    return path


def test_the_best_fit_of_a_finished_study_is_made_again_and_never_overwritten(tmp_path):
    study = Path(shutil.copytree(HOME / "tests/format1", tmp_path / "copy")) / "study.yaml"
    summary = json.loads((study.parent / "results/toy/summary.json").read_text())
    stored = sorted((study.parent / "results").rglob("*"))
    folder, run = galcal_run(study)
    assert run["parameters"] == summary["fixed"] | summary["best"]["parameters"]
    reported = [
        float(row["best"]) for row in rows(study.parent / "results/toy/variants/main/fit.csv")
    ]
    assert [float(row["y"]) for row in rows(folder / "statistics.csv")] == pytest.approx(reported)
    assert (folder / "model/z0_v0/output.csv").exists() and rows(folder / "curves.csv")
    assert sorted((study.parent / "results").rglob("*")) == stored
    with pytest.raises(SystemExit, match="never overwritten"):
        galcal_run(study, "--set", "level=2")
    assert json.loads((folder / "run.json").read_text()) == run
    _, changed = galcal_run(study, "--set", "level=1.25", into="other")
    assert changed["parameters"] == run["parameters"] | {"level": 1.25}


def test_the_built_in_model_at_other_settings_and_snapshots(tmp_path):
    variants = {"usual": {}, "universal": {"overrides": {"nmf": 1}}}
    study = write_study(tmp_path, parameters={"nu_sf": [0.1, 2]}, datasets=SMF, variants=variants)
    options = "--variant universal --set nu_sf=.5 --snapshots 3 --simulator resolution=low"
    folder, run = galcal_run(study, *options.split())
    assert (run["parameters"]["nu_sf"], run["overrides"]) == (0.5, {"nmf": 1})
    assert run["simulator"]["resolution"] == "low" and "do not give smf" in run["notes"][0]
    with h5py.File(folder / "catalogues/z3_v0.h5") as file:
        assert file.attrs["format"] and "not GALFORM" in file.attrs["credit"]
        units = {column.attrs["unit"] for group in file.values() for column in group.values()}
        assert "unknown" not in units and file["galaxies/stellar_mass"].attrs["unit"] == "Msun/h"
        mass, weight = file["galaxies/stellar_mass"][()], file["galaxies/weight"][()]
    bins = [row for row in rows(folder / "distributions.csv") if row["column"] == "stellar_mass"]
    massive = sum(float(row["y"]) * 0.02 for row in bins if float(row["x_low"]) >= 9)
    assert massive == pytest.approx(weight[mass >= 1e9].sum()) != 0


def test_galform_on_more_subvolumes_survives_the_loss_of_one(tmp_path):
    site = make_checkout(tmp_path / "galform")
    study = write_study(tmp_path, simulator=site, parameters={"nu_sf": [0.1, 2]}, datasets=SMF)
    inject(site, "crash", ivolume=1)
    folder, run = galcal_run(study, "--fiducial", "--simulator", "subvolumes=3")
    assert [each["subvolume"] for each in run["runs"]] == [0, 2] and "v1 failed" in run["notes"][0]
    assert {call["keys"]["nu_sf"] for call in calls(site)} == {0.74}
    assert (folder / "model/z0_v2/ivol2/galaxies.hdf5").exists()
    bins = [row for row in rows(folder / "distributions.csv") if row["column"] == "stellar_mass"]
    counts, y = np.array([[float(row[key]) for row in bins] for key in ("count", "y")])
    assert y == pytest.approx(counts / 0.02 / (2 * site["volume"]))


@pytest.fixture
def function_study(tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,1\n2,1\n")
    (tmp_path / "m.py").write_text("def f(p):\n    return {'d': ([1, 2], [p['a'], p['n']])}\n")
    parameters = {"a": [0, 1], "n": {"range": [1, 5], "integer": True}}
    return write_study(tmp_path, parameters=parameters, datasets={"d": {"file": "d.csv"}})


def test_a_function(function_study):
    function = f"{function_study.parent}/m.py:f"
    folder, _ = galcal_run(function_study, "--function", function, "--set", "a=0.5", "n=3")
    assert [float(row["y"]) for row in rows(folder / "statistics.csv")] == pytest.approx([0.5, 3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "has no best fit"),
        ("--fiducial", "no standard a"),
        ("--variant other", "no 'other'"),
        ("--set a=1 n=2.5", "whole number"),
        ("--set a=nan n=2", "a must be a number"),
        ("--set a=1 n=2 b=3", "has no 'b'"),
        ("--set a=1 n=2 --snapshots 2", "not told a redshift"),
        ("--set a=1 n=2 --simulator size=2", "unknown key 'size'"),
    ],
)
def test_a_bad_request_makes_no_folder(function_study, options, message):
    with pytest.raises(SystemExit, match=message):
        galcal_run(
            function_study, "--function", f"{function_study.parent}/m.py:f", *options.split()
        )
    assert not (function_study.parent / "out").exists()
