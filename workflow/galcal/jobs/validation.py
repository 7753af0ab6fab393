"""Section 3.6 of Elliott et al.: optimise the emulator many times, and compare with its minimum."""

import numpy as np
import pandas as pd

from galcal.jobs.job import Job
from galcal.methods.emulator.storage import load_emulator
from galcal.methods.optimise.validation import repeat_optimisations
from galcal.methods.sampling.likelihood import log_likelihood
from galcal.methods.sampling.sample import sample
from galcal.methods.settings import LikelihoodSettings, SamplerSettings
from galcal.report.figures.emulator import validation_plot
from galcal.report.figures.extras import save_extra
from galcal.report.figures.style import use_style

PAPER_SAMPLER = {"kind": "metropolis", "chains": 20, "steps": 10_000, "jobs": 1}
MOST_DEFAULT_RUNS = 165


def run(job: Job) -> None:
    setup, variant = job.setup, job.task["variant"]
    study, space, objective = setup.study, setup.space(variant), setup.objective(variant)
    emulator = load_emulator(job.workspace.paths(job.task["members"]))
    sharp = LikelihoodSettings.model_validate({"b": 0.0005, "emulator_error": False})
    sampler = SamplerSettings.model_validate(PAPER_SAMPLER)
    chains = sample(
        log_likelihood(emulator, objective, sharp), len(space), sampler, job=0, seed=study.seed
    )
    runs = study.validation.runs or min(MOST_DEFAULT_RUNS, study.method.runs or MOST_DEFAULT_RUNS)
    method = study.method
    if method.kind == "emulate":
        method = method.model_copy(update={"first_design": None, "per_round": None})
    best = repeat_optimisations(
        emulator.mean,
        method,
        space,
        objective,
        runs=runs,
        repeats=study.validation.repeats,
        seed=study.seed,
    )
    spread = {"median": np.median(best, axis=0), "low": best.min(axis=0), "high": best.max(axis=0)}
    minimum = objective(emulator.mean(chains.best_unit)).min()
    table = pd.DataFrame({"run": np.arange(runs) + 1} | spread | {"mcmc_minimum": minimum})
    use_style(study.figures)
    save_extra(validation_plot(table), setup, variant, job.folder / "validation")
