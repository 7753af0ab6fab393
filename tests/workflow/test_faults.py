"""Faults lose no run, repeat none and change no number."""

import json
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

from tests.workflow.harness import Project, finish, wait_until

CRASH = {"crash_above": 0.85}
pytestmark = pytest.mark.xdist_group("faults")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("faults") / "calm")
    project.set_faults(**CRASH)
    project.run("runs")
    return project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "work")


def assert_same(project, undisturbed):
    assert project.status() == undisturbed.status()
    made, expected = (Counter(each.calls("finished.log")) for each in (project, undisturbed))
    assert made.keys() == expected.keys()
    assert made.total() - len(made) <= 1  # The crashing point may need one repeated as a control.


def test_a_point_that_always_crashes_is_reported_and_can_be_retried(undisturbed, tmp_path):
    status = undisturbed.galcal("status")
    assert "11 done, 0 pending, 1 failed" in status
    assert "the solver diverged" in status
    log = undisturbed.folder / status.split("log: ")[1].strip()
    assert "the solver diverged" in log.read_text()

    project = undisturbed.copy_to(tmp_path / "again")
    assert project.cost("runs") == 0
    project.set_faults()
    assert "Reopened 1" in project.galcal("retry")
    assert project.cost("runs") == 1
    assert "12 done, 0 pending, 0 failed" in project.galcal("status")


def test_a_time_out_and_a_truncated_output(project, undisturbed):
    project.study["simulator"]["time_limit"] = 5
    project.set_faults(hang=True, truncate=True, **CRASH)
    project.run("runs")
    assert (project.folder / "hang").exists() and (project.folder / "truncate").exists()
    assert_same(project, undisturbed)


def test_killing_snakemake_while_its_job_lives_on(project, undisturbed):
    project.set_faults(wait=True, **CRASH)
    first = project.start("runs")
    wait_until(project.calls)
    assert "8 pending" in project.galcal("status")
    assert "Another snakemake" in project.run("runs", ok=False)
    first.send_signal(signal.SIGKILL)
    first.wait()
    second = project.start("runs")
    wait_until(lambda: "round 00" in second.log.read_text())
    (project.folder / "go").touch()
    finish(second)
    assert_same(project, undisturbed)


def test_editing_the_study_while_jobs_wait(project, undisturbed):
    project.study["batch"] = 1
    project.set_faults(wait=True, **CRASH)
    process = project.start("runs")
    wait_until(project.calls)
    (project.folder / "study.yaml").write_text("parameters: {offset: [")
    project.write_data(level=0.5)
    (project.folder / "go").touch()
    finish(process)
    project.write_data()
    assert_same(project, undisturbed)


def test_editing_the_program_while_it_runs_stores_nothing(project):
    project.set_faults(wait=True)
    process = project.start("runs")
    wait_until(project.calls)
    with (project.folder / "model.py").open("a") as program:
        program.write("print('edited')\n")
    (project.folder / "go").touch()
    assert "files have changed" in finish(process, ok=False)
    assert project.stored() == []


def test_two_studies_share_one_store_at_once(project, undisturbed):
    project.set_faults(wait=True, **CRASH)
    project.save()
    text = (project.folder / "study.yaml").read_text()
    (project.folder / "twin.yaml").write_text(text.replace('"toy"', '"twin"'))
    first = project.start("runs")
    project.config["study"] = "twin.yaml"
    second = project.start("runs")
    wait_until(lambda: all("round 00" in p.log.read_text() for p in (first, second)))
    (project.folder / "go").touch()
    finish(first)
    finish(second)
    assert_same(project, undisturbed)


def test_a_model_that_always_fails_stops_the_campaign_early(project):
    project.study |= {"batch": 5, "method": {"runs": 100, "waves": False}}
    project.set_faults(crash_above=-1)
    output = project.run("runs", ok=False)
    assert "Every run tried fails" in output and "the solver diverged" in output
    assert len(Counter(project.calls())) <= 30


def test_data_far_from_every_run_are_refused_after_the_design(project):
    project.write_data(level=9)
    assert "mistake in `units`" in project.run("runs", ok=False)
    project.write_data()
    assert project.cost("runs") == 4


def test_a_wrong_study_starts_no_job(project):
    project.study["method"]["run"] = 3
    output = project.run(ok=False)
    assert "study.yaml: method: unknown key 'run'. Did you mean 'runs'?" in output
    assert "Traceback" not in output
    assert not project.results.exists()


def test_a_failure_is_explained_however_quiet(project):
    project.set_faults(crash_above=-1)
    ending = project.run("runs", "--quiet", "all", ok=False).split("galcal: ")[-1]
    assert "the solver diverged" in ending and "run the same command again" in ending
    assert (project.folder / ending.split("log: ")[1].splitlines()[0]).is_file()


def test_a_disk_that_cannot_be_written_gives_one_line(project):
    project.config["results"] = "/proc/galcal"
    output = project.run(ok=False)
    assert "Traceback" not in output and "galcal: /proc/galcal" in output.splitlines()[-1]


@pytest.mark.parametrize("path", ["config/studies/007.yaml", "try #2/study.yaml"])
def test_a_study_is_found_under_the_name_that_was_typed(project, path):
    (project.folder / path).parent.mkdir(exist_ok=True)
    for name in ("line.csv", "bump.csv"):
        shutil.copy(project.folder / name, (project.folder / path).parent)
    del project.study["name"]
    (project.folder / path).write_text(json.dumps(project.study))
    project.config["study"] = "007" if "007" in path else path
    assert f"results/{Path(path).stem}/rounds/00/runs/" in project.run("-n")


def test_a_dry_run_writes_nothing(project):
    assert "needed now: 8 parameter sets. At most 4 more" in project.run("-n")
    assert not project.results.exists()
