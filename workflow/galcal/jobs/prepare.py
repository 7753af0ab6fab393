"""Make what many runs share: for the built-in model, its merger trees and compiled code."""

from galcal.jobs.job import Job


def run(job: Job) -> None:
    name, _, replicate = job.part.partition("_")
    level = job.setup.levels[name == "cheap"]
    for subvolume in level.subvolumes(int(replicate)):
        level.simulator.prepare(job.manifest.redshifts, subvolume)
