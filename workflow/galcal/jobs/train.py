"""Train one member of a variant's emulator."""

from pathlib import Path

from galcal.jobs.job import Job
from galcal.methods.emulator.storage import save_member
from galcal.methods.posterior import train


def run(job: Job) -> None:
    setup, variant, member = job.setup, job.variant, int(job.part)
    problem, method = setup.problem(variant), job.method(variant)
    arrays = train(problem, method, job.seen(variant), member, setup.study.seed)
    save_member(Path(job.rounds.members(job.round, variant)[member]), arrays)
