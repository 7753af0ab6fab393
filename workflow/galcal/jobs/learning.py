"""Would more runs, another architecture or more networks pay?"""

import numpy as np
import pandas as pd

from galcal.jobs.extras import save_extra
from galcal.jobs.job import Job
from galcal.methods.emulator.learning import learning_curves
from galcal.report.figures.emulator import learning_plot


def run(job: Job) -> None:
    study, table, problem = job.setup.study, job.table(job.variant), job.setup.problem(job.variant)
    holdout = table.rows("holdout")
    training = np.setdiff1d(table.rows(), holdout)
    if not holdout.size:
        training, holdout = np.delete(training, np.s_[::5]), training[::5]
    trained, tested = (table.runs(problem).take(rows).evaluations() for rows in (training, holdout))
    rows = learning_curves(
        trained, tested, problem.space, problem.objective, study.method.emulator, seed=study.seed
    )
    save_extra(job, "learning", learning_plot, pd.DataFrame(rows))
