"""Make what all runs share: for the built-in model, its merger trees and compiled code."""

from galcal.jobs.job import Job


def run(job: Job) -> None:
    job.setup.simulator.prepare(job.task["redshifts"])
