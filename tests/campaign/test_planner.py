"""What the planner orders, with no job run."""

import shutil

import numpy as np
import pytest

from galcal.campaign import plan
from galcal.campaign.config import Config
from galcal.campaign.planner import Planner
from galcal.campaign.rounds import Rounds
from galcal.campaign.validate import open_study
from galcal.files import code_digest
from galcal.home import HOME, PACKAGE
from galcal.methods.design import design_points
from galcal.store.costs import Costs, add_costs
from galcal.store.ledger import append_round


def first_round(tmp_path, cores=None, **keys):
    config = Config(results=str(tmp_path), **keys)
    rounds = Rounds((setup := open_study(config)).folder)
    step = Planner(setup, rounds, config.resources.simulate).next_step(cores)
    return step, rounds[step.name]


def test_madar2024_is_a_job_for_each_point_and_snapshot(tmp_path):
    step, manifest = first_round(tmp_path, study="madar2024")
    assert (len(manifest.jobs), manifest.jobs[17 * 6 + 1]) == (3001 * 6, "p017_z0.69")
    assert manifest.resources == {"threads": 5, "mem_mb": 20_000, "runtime": 24 * 60 + 5}
    assert (manifest.fit("main").members, manifest.fit("main").jobs) == (5, 10)
    design = step.openings[0][2]
    assert (design.roles.count("design"), design.roles.count("holdout")) == (2900, 100)
    strata = (np.array(design.points)[:, design.names.index("alphahot")] - 1) * 1000
    assert sorted(strata.astype(int)) == list(range(3000))


def test_jobs_ask_for_what_was_stated_or_else_measured(tmp_path):
    resources = {"simulate": {"mem_mb": 100, "runtime": 10, "threads": 2}}
    step, manifest = first_round(tmp_path, study="madar2024", batch=6, resources=resources)
    assert (len(manifest.jobs), manifest.jobs[0]) == (3001, "p000_z0.00-p000_z2.00")
    assert manifest.resources == {"threads": 2, "mem_mb": 200, "runtime": 6 * 3 * 10 + 5}
    setup = step.standing.setup
    add_costs(setup.store.root, setup.full.frozen.version, Costs(2, 900, 600, 700))
    measured = first_round(tmp_path, study="madar2024")[1].resources
    assert measured == {"threads": 5, "mem_mb": 5 * 1900, "runtime": 4 * 30 + 5}


def test_quick_runs_are_shared_evenly_and_each_is_in_one_job(tmp_path):
    manifest = first_round(tmp_path, cores=4)[1]
    assert len(manifest.jobs) % 4 == 0
    assert [run for job in manifest.jobs for run in manifest.runs_of(job)] == [
        *manifest.runs.values()
    ]


def test_lowering_the_budget_withdraws_points_not_yet_started(tmp_path):
    append_round(*first_round(tmp_path, study="madar2024")[0].openings[0])
    text = (HOME / "config/studies/madar2024.yaml").read_text()
    (tmp_path / "madar2024.yaml").write_text(text.replace("runs: 3100", "runs: 400"))
    step, manifest = first_round(tmp_path, study=str(tmp_path / "madar2024.yaml"))
    assert (len(manifest.points), step.openings) == (300 + 1, [])


def test_more_sobol_points_continue_the_sequence():
    whole = design_points("sobol", 3, 0, 16, seed=5)
    assert design_points("sobol", 3, 10, 6, seed=5) == pytest.approx(whole[10:])


def test_editing_the_package_renames_that_stage_and_the_later_ones(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "galcal")
    monkeypatch.setattr(plan, "PACKAGE", tmp_path / "galcal")
    before = open_study(Config(results=str(tmp_path))).plan.code
    with (tmp_path / "galcal/methods/sampling/metropolis.py").open("a") as source:
        source.write("x = 1\n")
    after = open_study(Config(results=str(tmp_path))).plan.code
    assert [s for s in before if before[s] != after[s]] == ["sample", "analyse", "figures"]


def test_physics_is_hashed_without_its_comments(tmp_path):
    def hashed(text):
        (tmp_path / "m.py").write_text(text)
        return code_digest([tmp_path / "m.py"])

    plain = hashed("def f():\n    return 1\n")
    assert plain == hashed('"""About."""\n\ndef f():\n    """Doc."""\n    return (1)  # one\n')
    assert plain != hashed("def f():\n    return 2\n")
