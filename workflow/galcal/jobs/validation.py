"""Section 3.6 of Elliott et al.: optimise the emulator many times, and compare with its minimum."""

import numpy as np
import pandas as pd

from galcal.jobs.extras import save_extra
from galcal.jobs.job import Job
from galcal.methods.optimise.validation import emulated_minimum, repeat_optimisations
from galcal.report.figures.emulator import validation_plot

MOST_DEFAULT_RUNS = 165


def run(job: Job) -> None:
    study, problem, emulator = (
        job.setup.study,
        job.setup.problem(job.variant),
        job.emulator(job.variant),
    )
    runs = study.validation.runs or min(MOST_DEFAULT_RUNS, study.method.runs or MOST_DEFAULT_RUNS)
    method, task = study.method, (problem.space, problem.objective)
    if method.kind != "optimise":
        method = method.model_copy(update={"first_design": None, "per_round": None})
    repeats = study.validation.repeats
    best = repeat_optimisations(
        emulator.mean, method, *task, runs=runs, repeats=repeats, seed=study.seed
    )
    spread = {"median": np.median(best, axis=0), "low": best.min(axis=0), "high": best.max(axis=0)}
    minimum = {"mcmc_minimum": emulated_minimum(emulator, *task, study.seed)}
    table = pd.DataFrame({"run": np.arange(runs) + 1} | spread | minimum)
    save_extra(job, "validation", validation_plot, table)
