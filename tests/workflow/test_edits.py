"""An edit reruns exactly what it must. Each case counts the calls of the model."""

import json
import shutil
from functools import cache

import pytest

import galcal
from tests.workflow.harness import METHODS, TRUTH, Project

REFIT = 2
KINDS = [pytest.param(kind, marks=pytest.mark.xdist_group(kind)) for kind in METHODS]
one_method = pytest.mark.parametrize("finished", KINDS[:1], indirect=True)
"""For edits that both methods treat alike."""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    @cache
    def run(kind):
        project = Project(tmp_path_factory.mktemp("edits") / "first", kind)
        project.run()
        return project

    return run


@pytest.fixture(params=KINDS)
def finished(request, first_run):
    return first_run(request.param)


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "moved")


def budget(project):
    return project.study["method"]["runs"]


def test_the_fit_is_found_within_the_budget(finished):
    summary = finished.summary()
    assert len(finished.calls()) == len(set(finished.calls())) == budget(finished)
    assert summary["runs"]["completed"] == budget(finished)
    assert summary["best"]["parameters"] == pytest.approx(TRUTH, abs=0.1)
    runs = galcal.load(finished.results / "toy").runs
    assert summary["best"]["objective"] < runs.query("round == 0")["objective"].min()


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()


@one_method
def test_the_summary_does_not_depend_on_cores_or_batch(finished, tmp_path):
    other = Project(tmp_path / "other", finished.study["method"]["kind"])
    other.study["batch"] = 3
    other.run(cores=1)
    assert other.summary() == finished.summary()


@one_method
def test_spelling_order_resources_style_and_moving_cost_nothing(finished, project):
    study = project.study
    study["parameters"] = {"offset": -0.0, "slope": [0.0, 1.0], "level": {"range": [0, 2e0]}}
    study["datasets"] = {"bump": {"file": "bump.csv", "weight": 1.0}, "line": {"file": "line.csv"}}
    study |= {"batch": 2, "figures": {"dpi": 50}}
    project.results.rename(project.folder / "other results")
    project.config |= {"results": "other results", "resources": "{simulate: {mem_mb: 900}}"}
    (project.folder / "study.yaml").write_text("# A comment.\n" + json.dumps(study))
    project.study = None
    assert project.cost() == 0
    project.study = study
    assert project.summary()["best"] == finished.summary()["best"]
    picture = "toy/figures/corner.png"
    assert (project.results / picture).read_bytes() != (finished.results / picture).read_bytes()


def test_a_weight_costs_the_refit_and_going_back_costs_nothing(project):
    (mine := project.results / "toy/figures/my_plot.py").write_text("mine")
    project.study["datasets"]["line"]["weight"] = 5
    assert project.cost("runs") == REFIT
    assert not (project.results / "toy/summary.json").exists()
    assert (project.results / "toy/previous/summary.json").exists() and mine.exists()
    del project.study["datasets"]["line"]["weight"]
    assert project.cost("runs") == 0


@one_method
def test_new_data_move_the_fit_for_the_refit(project):
    project.write_data(level=1.1)
    project.study["datasets"]["again"] = {"file": "line.csv", "weight": 0}
    assert "no data set 'again'" in project.run("runs", ok=False)
    del project.study["datasets"]["again"]
    assert project.cost() == REFIT
    assert project.summary()["best"]["parameters"]["level"] == pytest.approx(1.1, abs=0.04)


def test_likelihood_settings_cost_at_most_the_refit(project):
    project.study["method"] |= {"likelihood": {"b": 0.01}}
    assert project.cost("runs") == (REFIT if project.study["method"]["kind"] == "emulate" else 0)


def test_more_runs_cost_only_the_added_ones(project):
    project.study["method"]["runs"] += 3
    assert project.cost("runs") == 3
    assert len(set(project.calls())) == budget(project)


@one_method
def test_one_more_snapshot_costs_only_itself(project):
    project.study["snapshots"] = [0, 1]
    assert project.cost("runs") == budget(project)
    assert {json.loads(call)[1] for call in project.calls()[budget(project) :]} == {1.0}


@one_method
def test_a_narrower_range_replaces_only_the_runs_outside_it(project):
    runs = galcal.load(project.results / "toy").runs
    project.study["parameters"]["slope"] = [0, 0.6]
    outside = (runs["slope"] > 0.6).sum()
    assert 0 < project.cost("runs") <= max(outside, REFIT)


@one_method
def test_a_wider_range_keeps_every_run(project):
    project.study["parameters"]["slope"] = [-1, 1]
    assert project.cost("runs") == REFIT


@pytest.mark.parametrize("edit", ["program", "fixed parameter"])
@one_method
def test_another_model_costs_all_and_keeps_the_old_runs(project, edit):
    before = project.stored()
    if edit == "program":
        program = project.folder / "model.py"
        program.write_text(program.read_text().replace("0.02 *", "0.021 *"))
    else:
        project.study["parameters"]["offset"] = 0.01
    assert project.cost("runs") == budget(project)
    assert set(before) < set(project.stored())


@one_method
def test_a_damaged_run_is_made_again(finished, project):
    path = project.stored()[0]
    path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    shutil.rmtree(project.results / "toy/rounds")
    project.run("runs")
    assert len(project.calls()) == budget(project) + 1
    assert project.status() == finished.status()


def test_the_terminal_shows_rounds_and_ends_with_the_answer(finished):
    lines = min(finished.folder.glob("*.out")).read_text().splitlines()
    assert len(lines) < 25 and sum(line.startswith("galcal: round ") for line in lines) >= 2
    ending = "\n".join(lines[-9:])
    assert all(word in ending for word in ("Verdict:", "Best fit:", "Cost:", "toy/report.html"))


def test_snakemakes_own_options_steer_it(project):
    project.run("--touch")
    drawing = {"plot_fit", "plot_posterior", "plot_emulator", "plot_sensitivity", "plot_tension"}
    closing = {"write_report", "calibrate", "total"}
    forced = project.jobs("--forcerun", "train").keys()
    assert forced - {"propose"} == {"train", "sample", "analyse", "summarise"} | drawing | closing
    (corner := project.results / "toy/figures/corner.pdf").unlink()
    assert project.jobs().keys() == {"plot_posterior"} | closing
    project.run("results/toy/figures/corner.pdf")
    assert corner.exists() and "results/toy/summary.json" in project.run("--summary")
    project.study["figures"]["font_size"] = 12
    assert project.jobs().keys() == drawing | closing


def test_until_train_stops_there(finished, tmp_path):
    project = Project(tmp_path / "work", finished.study["method"]["kind"])
    project.run("--until", "train")
    assert list(project.results.glob("toy/rounds/*/emulator/main_0.h5"))
    assert not list(project.results.glob("toy/rounds/*/chains/*"))


@one_method
def test_killed_while_drawing_and_then_moved(finished, project):
    for path in project.results.glob("toy/figures/[c-z]*"):
        path.unlink()
    (project.results / "toy/report.html").unlink()
    project.results.rename(project.folder / "moved")
    project.config["results"] = "moved"
    assert project.cost() == 0
    assert project.summary() == finished.summary()
    assert (project.results / "toy/figures/corner.png").exists()
