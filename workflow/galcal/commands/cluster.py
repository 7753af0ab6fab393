"""Check that a Snakemake profile will work on this site. No job is submitted."""

import re
from collections.abc import Mapping
from typing import Any

from galcal.campaign.batches import job_resources
from galcal.campaign.config import Config
from galcal.campaign.setup import Setup
from galcal.models.checks import Check
from galcal.slurm import ask, is_passing, within_partition

OLDEST_CONDA = (24, 7, 1)


def cluster_checks(profile: Mapping[str, Any], setup: Setup, config: Config) -> list[Check]:
    checks = []
    if profile.get("executor") == "slurm":
        checks += _slurm(profile.get("default-resources") or {}, setup, config)
    if "conda" in profile.get("software-deployment-method", ()):
        ok, text = ask("conda", "--version")
        recent = ok and tuple(map(int, re.findall(r"\d+", text)[:3])) >= OLDEST_CONDA
        checks.append(
            Check("conda", recent, text if recent else f"{text}; 24.7.1 or later is needed")
        )
    return checks


def _slurm(site: Any, setup: Setup, config: Config) -> list[Check]:
    """Offer SLURM the request that a `simulate` job will really make."""
    if isinstance(site, list):
        site = dict(entry.split("=", 1) for entry in site)
    asked, batch = config.resources, setup.study.batch or 1
    needs = job_resources(setup, asked.simulate, None, batch)
    request = ["-t", str(min(needs["runtime"], asked.max_runtime)), "-c", str(needs["threads"])]
    request += ["--mem", str(min(needs["mem_mb"], asked.max_mem_mb))]
    for option, key in (("-A", "slurm_account"), ("-p", "slurm_partition"), ("-q", "slurm_qos")):
        request += [option, str(site[key]).strip("'\"")] if key in site else []
    request = within_partition(request)
    accepted, answer = ask("sbatch", "--test-only", *request, "--wrap=true")
    full = "MaxSubmit" in answer and is_passing(answer)
    checks = [Check(f"SLURM accepts {' '.join(request)}", accepted or full, answer)]
    if minutes := batch * setup.costs().longest / 60:
        fits = minutes < int(request[1])
        advice = "" if fits else "; lower `batch`, or choose a partition that allows more"
        checks.append(Check("time", fits, f"a job's runs take up to {minutes:.1f} minutes{advice}"))
    return checks
