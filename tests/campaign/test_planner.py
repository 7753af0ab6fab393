"""What the planner orders, with no job run."""

import shutil

import numpy as np
import pytest

from galcal.campaign import plan
from galcal.campaign.calibration import Calibration
from galcal.campaign.config import Config
from galcal.campaign.planner import Planner
from galcal.campaign.validate import open_study
from galcal.campaign.workspace import Workspace
from galcal.files import code_digest
from galcal.home import HOME, PACKAGE
from galcal.methods.design import design_points
from galcal.store.ledger import append_round


def first_step(tmp_path, cores=None, **keys):
    config, workspace = Config(results=str(tmp_path), **keys), Workspace(tmp_path)
    step = Planner(open_study(config), workspace, config.resources.simulate, print).next_step(cores)
    return workspace.read(step.task)


def test_madar2024_is_a_job_for_each_point_and_snapshot(tmp_path):
    task = first_step(tmp_path, study="madar2024")
    assert (task["jobs"], task["threads"], task["mem_mb"]) == (3001 * 6, 5, 20_000)
    design = task["designs"][0]["round"]
    assert (design["roles"].count("design"), design["roles"].count("holdout")) == (2900, 100)
    strata = (np.array(design["points"])[:, design["names"].index("alphahot")] - 1) * 1000
    assert sorted(strata.astype(int)) == list(range(3000))


def test_batches_and_resources(tmp_path):
    resources = {"simulate": {"mem_mb": 100, "runtime": 10, "threads": 2}}
    task = first_step(tmp_path, study="madar2024", batch=6, resources=resources)
    assert (task["jobs"], task["mem_mb"], task["runtime"]) == (3001, 200, 6 * 3 * 10 + 2)
    assert first_step(tmp_path, cores=4)["jobs"] % 4 == 0


def test_lowering_the_budget_withdraws_points_not_yet_started(tmp_path):
    calibration = Calibration(open_study(Config(study="madar2024", results=str(tmp_path))), "main")
    append_round(calibration.ledger, 0, calibration.more_design([]))
    text = (HOME / "config/studies/madar2024.yaml").read_text()
    (tmp_path / "madar2024.yaml").write_text(text.replace("runs: 3100", "runs: 400"))
    task = first_step(tmp_path, study=str(tmp_path / "madar2024.yaml"))
    assert (len(task["points"]), task["designs"]) == (300 + 1, [])


def test_more_sobol_points_continue_the_sequence():
    whole = design_points("sobol", 3, 0, 16, seed=5)
    assert design_points("sobol", 3, 10, 6, seed=5) == pytest.approx(whole[10:])


def test_editing_the_package_renames_that_stage_and_the_later_ones(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "galcal")
    monkeypatch.setattr(plan, "PACKAGE", tmp_path / "galcal")
    before = open_study(Config(results=str(tmp_path))).plan.code
    with (tmp_path / "galcal/sampling/smc.py").open("a") as source:
        source.write("x = 1\n")
    after = open_study(Config(results=str(tmp_path))).plan.code
    assert [stage for stage in before if before[stage] != after[stage]] == [
        "sample",
        "analyse",
        "figures",
    ]


def test_physics_is_hashed_without_its_comments(tmp_path):
    def hashed(text):
        (tmp_path / "m.py").write_text(text)
        return code_digest([tmp_path / "m.py"])

    plain = hashed("def f():\n    return 1\n")
    assert plain == hashed('"""About."""\n\ndef f():\n    """Doc."""\n    return (1)  # one\n')
    assert plain != hashed("def f():\n    return 2\n")
