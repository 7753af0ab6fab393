"""Run one job's share of the chains."""

from galcal.jobs.job import Job
from galcal.methods.emulator.storage import load_emulator
from galcal.methods.sampling.likelihood import log_likelihood
from galcal.methods.sampling.sample import sample


def run(job: Job) -> None:
    setup, variant = job.setup, job.task["variant"]
    method = setup.study.method
    emulator = load_emulator(job.workspace.paths(job.task["members"]))
    log_like = log_likelihood(emulator, setup.objective(variant), method.likelihood)
    dimensions = len(setup.space(variant))
    chains = sample(log_like, dimensions, method.sampler, job=job.index, seed=setup.study.seed)
    chains.save(job.folder / f"chains{job.index}.h5")
