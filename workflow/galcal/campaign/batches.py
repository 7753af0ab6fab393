"""Divide the missing runs among jobs, and size those jobs."""

import math
from collections.abc import Mapping
from typing import Any

from galcal.campaign.config import Resources
from galcal.campaign.points import Point
from galcal.campaign.setup import Setup
from galcal.models.base import ATTEMPTS

LARGEST_SHARE = 120
"""Built-in runs in a job: enough to hide its start-up, few enough to show progress."""
MOST_THREADS = 16
# Memory in MB for each thread, and minutes for each run.
DEFAULT_NEEDS = {"builtin": (1500, 1), "galform": (4000, 240), "command": (2000, 60)}


def simulation_manifest(
    setup: Setup,
    missing: list[tuple[Point, Mapping[float, list[int]]]],
    resources: Resources,
    cores: int | None,
) -> dict[str, Any]:
    """`cores` is None on a cluster. A run is [index of the point, its redshifts]."""
    simulator, kind = setup.simulator, setup.study.simulator.kind
    runs: list[tuple[int, list[float]]] = []
    for index, (_, by_redshift) in enumerate(missing):
        if simulator.joint_snapshots:
            runs.append((index, list(by_redshift)))
        else:
            runs += [(index, [redshift]) for redshift in by_redshift]
    batch = setup.study.batch or (_even_share(len(runs), cores) if kind == "builtin" else 1)
    threads = min(len(simulator.subvolumes), resources.threads or MOST_THREADS, cores or math.inf)
    memory, minutes = DEFAULT_NEEDS.get(kind, (1, 1))
    if simulator.time_limit:
        minutes = math.ceil(ATTEMPTS * simulator.time_limit / 60)
    in_turn = min(batch, len(runs)) * math.ceil(len(simulator.subvolumes) / threads)
    return {
        "points": [[point.id, point.parameters, point.overrides] for point, _ in missing],
        "runs": runs,
        "batch": batch,
        "jobs": math.ceil(len(runs) / batch),
        "threads": threads,
        "mem_mb": threads * (resources.mem_mb or memory),
        "runtime": in_turn * (resources.runtime or minutes) + 2,
    }


def _even_share(runs: int, cores: int | None) -> int:
    if cores is None:
        return LARGEST_SHARE
    jobs = cores * math.ceil(runs / (cores * LARGEST_SHARE))
    return math.ceil(runs / jobs) if runs else 1
