"""Run one job's share of the chains."""

from pathlib import Path

from galcal.jobs.job import Job
from galcal.methods.posterior import sample


def run(job: Job) -> None:
    setup, variant, share = job.setup, job.variant, int(job.part)
    problem, seen, emulator = setup.problem(variant), job.seen(variant), job.emulator(variant)
    method, rough = job.method(variant), job.manifest.fit(variant).rough
    chains = sample(problem, method, seen, emulator, share, setup.study.seed, rough)
    chains.save(Path(job.rounds.chains(job.round, variant)[share]))
