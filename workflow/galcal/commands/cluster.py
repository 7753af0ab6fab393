"""Check that a Snakemake profile will work on this site. No job is submitted."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from typing import Any

from galcal.models.checks import Check

OLDEST_CONDA = (24, 7, 1)
SHORTEST_JOB_AGE = 200
"""Seconds. Snakemake's polling slows to once in 180 s, and squeue must still know the job."""


def cluster_checks(profile: Mapping[str, Any]) -> list[Check]:
    checks = []
    if profile.get("executor") == "slurm":
        checks += _slurm(profile.get("default-resources") or {})
    if "conda" in profile.get("software-deployment-method", ()):
        ok, text = _ask("conda", "--version")
        recent = ok and tuple(map(int, re.findall(r"\d+", text)[:3])) >= OLDEST_CONDA
        checks.append(
            Check("conda", recent, text if recent else f"{text}; 24.7.1 or later is needed")
        )
    return checks


def _slurm(resources: Mapping[str, Any]) -> list[Check]:
    wanted = [
        f"--{k}={resources[f'slurm_{k}']}"
        for k in ("account", "partition")
        if f"slurm_{k}" in resources
    ]
    accepted, answer = _ask("sbatch", "--test-only", "--time=1", *wanted, "--wrap=true")
    checks = [Check(f"SLURM accepts {' '.join(wanted) or 'a job'}", accepted, answer)]
    if age := re.search(r"MinJobAge\s*=\s*(\d+)", _ask("scontrol", "show", "config")[1]):
        enough = int(age[1]) == 0 or int(age[1]) >= SHORTEST_JOB_AGE
        advice = "" if enough else "; too short for squeue, so set `slurm-status-command: sacct`"
        checks.append(Check("SLURM's MinJobAge", enough, f"{age[1]} s{advice}"))
    return checks


def _ask(*command: str) -> tuple[bool, str]:
    if shutil.which(command[0]) is None:
        return False, f"{command[0]} is not on PATH"
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60)
    except subprocess.TimeoutExpired:
        return False, f"{command[0]} did not answer in 60 s"
    return answer.returncode == 0, (answer.stdout + answer.stderr).strip()
