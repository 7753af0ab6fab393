"""Divide a round's missing runs among jobs, and size those jobs."""

import math
from dataclasses import replace
from itertools import accumulate, groupby

from galcal.campaign.config import Resources
from galcal.campaign.rounds import Manifest
from galcal.campaign.setup import Setup
from galcal.campaign.standing import Missing
from galcal.models.base import ATTEMPTS

QUICK_SECONDS = 1.0
"""Runs that take less share jobs, since starting a job would cost as much as the run."""
SHARE_SECONDS = 60
"""Of quick runs in one job: enough to hide its start, few enough to keep every core busy."""
STORE_SECONDS = 0.02
"""To claim and store a run, which for a cheap one may take as long as the model does."""
MOST_THREADS = 16
UNMEASURED_SECONDS = 86_400
TIME_MARGIN, MEMORY_MARGIN = 3, 2
"""Over the most that any run has needed, since other parameters may need more."""
START_MINUTES, START_MB = 5, 500


def with_jobs(
    manifest: Manifest, setup: Setup, missing: Missing, asked: Resources, cores: int | None
) -> Manifest:
    """`cores` is None on a cluster."""
    position = {(p["id"], p["replicate"], p["cheap"]): i for i, p in enumerate(manifest.points)}
    left = {position[point.key]: redshifts for point, redshifts in missing}
    runs = [
        (name, manifest.points[i]["cheap"])
        for name, (i, redshifts) in manifest.runs.items()
        if i in left and not left[i].keys().isdisjoint(redshifts)
    ]
    batches = _batches(setup, runs, cores)
    return replace(
        manifest,
        prepare=_preparations(setup, missing),
        jobs=["-".join(dict.fromkeys([batch[0], batch[-1]])) for batch in batches],
        resources=job_resources(setup, asked, cores, max(map(len, batches), default=1)),
        cluster=cores is None,
    )


def job_resources(setup: Setup, asked: Resources, cores: int | None, runs: int) -> dict[str, int]:
    """For a job that makes `runs` one after another, their subvolumes spread over its threads."""
    simulator, costs, subvolumes = setup.simulator, setup.costs(), len(setup.simulator.subvolumes)
    threads = min(subvolumes, asked.threads or MOST_THREADS, cores or subvolumes)
    in_turn = runs * math.ceil(subvolumes / threads)
    limit = simulator.time_limit or math.inf
    if asked.runtime:
        seconds = in_turn * 60.0 * asked.runtime
    elif longest := costs.longest or 10 * (simulator.usual_seconds or 0):
        # One failing run adds a control run and its further attempts.
        seconds = (in_turn + ATTEMPTS) * min(limit, TIME_MARGIN * longest)
    else:
        seconds = in_turn * min(limit, UNMEASURED_SECONDS)
    measured = math.ceil(MEMORY_MARGIN * costs.memory_mb) + START_MB if costs.runs else 0
    memory = asked.mem_mb or measured or simulator.memory_mb
    runtime = math.ceil(seconds / 60) + START_MINUTES
    return {"threads": threads, "mem_mb": threads * memory, "runtime": runtime}


def _batches(setup: Setup, runs: list[tuple[str, bool]], cores: int | None) -> list[list[str]]:
    names = [name for name, _ in runs]
    each = setup.costs().mean or setup.simulator.usual_seconds or math.inf
    if setup.study.batch or each >= QUICK_SECONDS or not runs:
        size = setup.study.batch or 1
        return [names[start : start + size] for start in range(0, len(names), size)]
    cheap_cost = setup.cheap_cost() or 1
    full = each * len(setup.simulator.subvolumes)
    ends = list(
        accumulate(STORE_SECONDS + full * (cheap_cost if cheap else 1) for _, cheap in runs)
    )
    seconds = ends[-1]
    # A second core only pays if its share takes longer than starting a job.
    width = min(cores or 1, math.ceil(seconds / QUICK_SECONDS))
    jobs = width * math.ceil(seconds / (width * SHARE_SECONDS))
    numbered = zip(ends, names, strict=True)
    shares = groupby(numbered, lambda run: math.ceil(jobs * run[0] / ends[-1] - 1e-9))
    return [[name for _, name in share] for _, share in shares]


def _preparations(setup: Setup, missing: Missing) -> list[str]:
    """Names such as full_0: a level of the model and a replicate."""
    wanted: dict[tuple[bool, int], set[float]] = {}
    for point, redshifts in missing:
        wanted.setdefault((point.cheap, point.replicate), set()).update(redshifts)
    return [
        f"{'cheap' if cheap else 'full'}_{replicate}"
        for (cheap, replicate), redshifts in sorted(wanted.items())
        if not all(
            setup.levels[cheap].simulator.is_prepared(sorted(redshifts), subvolume)
            for subvolume in setup.levels[cheap].subvolumes(replicate)
        )
    ]
