"""`snakemake --profile slurm` on a real one-node SLURM."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.workflow.harness import Project, finish, wait_until


def local_slurm():
    conf = Path(os.environ.get("SLURM_CONF", "/none"))
    return conf.is_file() and "ClusterName=local" in conf.read_text()


@pytest.mark.skipif(not local_slurm(), reason="needs the SLURM of tools/start-local-slurm.sh")
def test_on_slurm_with_a_cancelled_job_and_a_killed_snakemake(tmp_path):
    project = Project(tmp_path / "cluster")
    assert "ok    SLURM accepts" in project.galcal("check", "--profile", "slurm")

    def queued(*options):
        listing = ["squeue", "--noheader", "--format=%i %Z", *options]
        lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout
        return [line.split()[0] for line in lines.splitlines() if str(project.folder) in line]

    project.study |= {"snapshots": [0, 1], "batch": None}
    project.study["method"] |= {"runs": 5, "first_design": 4}
    local = project.copy_to(tmp_path / "local")
    local.run()

    slurm = ("--profile", "slurm", "--slurm-init-seconds-before-status-checks", "2")
    project.set_faults(wait=True)
    first = project.start(*slurm)
    wait_until(lambda: len(project.calls()) == 8)
    jobs = queued()
    assert len(jobs) == 8
    subprocess.run(["scancel", jobs[0]], check=True)
    wait_until(lambda: len(project.calls()) == 9)
    assert "mem_mb=4000" in first.log.read_text()
    first.send_signal(signal.SIGKILL)
    first.wait()
    second = project.start(*slurm)
    wait_until(lambda: len(queued()) == 16)
    (project.folder / "go").touch()
    finish(second)
    assert sorted(project.calls("finished.log")) == sorted(local.calls("finished.log"))
    assert project.summary() == local.summary()
