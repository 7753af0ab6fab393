"""`snakemake --profile slurm` on a real one-node SLURM."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from galcal.home import HOME
from tests.workflow.harness import Project, finish, wait_until


def local_slurm():
    conf = Path(os.environ.get("SLURM_CONF", "/none"))
    return conf.is_file() and "ClusterName=local" in conf.read_text()


pytestmark = [
    pytest.mark.skipif(not local_slurm(), reason="needs the SLURM of tools/start-local-slurm.sh"),
    pytest.mark.xdist_group("slurm"),
]
SLURM = ("--profile", "slurm", "--slurm-init-seconds-before-status-checks", "2")


def queued(project, field="%i"):
    listing = ["squeue", "--noheader", f"--format={field}|%Z"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout
    return [line.split("|")[0] for line in lines.splitlines() if str(project.folder) in line]


def test_on_slurm_with_a_cancelled_job_and_a_killed_snakemake(tmp_path):
    project = Project(tmp_path / "cluster")
    assert "ok    SLURM accepts" in project.galcal("check", "--profile", "slurm")

    project.study |= {"snapshots": [0, 1], "batch": 1, "name": "a $(touch made) b"}
    project.study["method"] |= {"runs": 5, "first_design": 4}
    local = project.copy_to(tmp_path / "local")
    local.run()

    project.set_faults(wait=True)
    first = project.start(*SLURM)
    wait_until(lambda: len(project.calls()) == 8)
    jobs = queued(project)
    assert len(jobs) == 8
    subprocess.run(["scancel", jobs[0]], check=True)
    wait_until(lambda: len(project.calls()) == 9)
    assert "4000M" in queued(project, "%m")
    assert "simulate_00_p003_z1.00" in queued(project, "%j")
    first.send_signal(signal.SIGKILL)
    first.wait()
    second = project.start(*SLURM)
    wait_until(lambda: len(queued(project)) == 16)
    (project.folder / "go").touch()
    finish(second)
    assert sorted(project.calls("finished.log")) == sorted(local.calls("finished.log"))
    assert project.summary() == local.summary() and not (project.folder / "made").exists()


def test_a_short_partition_a_full_queue_and_a_controller_that_restarts(tmp_path, monkeypatch):
    """A wrapper of sbatch stands for MaxSubmitJobs, which needs an accounting database."""
    project = Project(tmp_path / "cluster")
    with (project.folder / "slurm/config.yaml").open("a") as profile:
        profile.write("  slurm_partition: short\n")
    project.study |= {"batch": 1, "method": {"kind": "optimise", "runs": 4}}
    assert "ok    SLURM accepts -t 30 " in project.galcal("check", "--profile", "slurm")
    (sbatch := tmp_path / "bin/sbatch").parent.mkdir()
    sbatch.write_text(
        f"#!/bin/sh\nexec 9>{tmp_path}/lock; flock 9\n"
        '[ "$(squeue -h -p short | wc -l)" -lt 2 ] || { echo "sbatch: error: '
        'AssocMaxSubmitJobLimit" >&2; exit 1; }\n'
        f'exec {shutil.which("sbatch")} "$@"\n'
    )
    sbatch.chmod(0o755)
    monkeypatch.setenv("PATH", f"{sbatch.parent}:{os.environ['PATH']}")
    project.set_faults(wait=True)
    process = project.start("runs", *SLURM, "--retries", "0")
    wait_until(lambda: len(project.calls()) == 2)
    assert queued(project, "%l") == ["30:00"] * 2

    controller = Path(os.environ["SLURM_CONF"]).parent / "run/slurmctld.pid"
    os.kill(int(controller.read_text()), signal.SIGTERM)
    try:
        (project.folder / "go").touch()
        wait_until(lambda: "SLURM does not answer" in process.log.read_text())
    finally:
        subprocess.run([HOME / "tools/start-local-slurm.sh", "start"], check=True)
    finish(process)
    assert len(project.calls()) == len(project.stored()) == 4
