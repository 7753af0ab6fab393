"""Would more runs, another architecture or more networks pay?"""

import numpy as np
import pandas as pd

from galcal.jobs.job import Job
from galcal.methods.emulator.learning import learning_curves
from galcal.report.figures.emulator import learning_plot
from galcal.report.figures.extras import save_extra
from galcal.report.figures.style import use_style


def run(job: Job) -> None:
    setup, variant = job.setup, job.task["variant"]
    study, table = setup.study, job.tables[variant]
    space, objective = setup.space(variant), setup.objective(variant)
    training, holdout = table.training_rows(study.method.kind), table.rows("holdout")
    if not holdout.size:
        training, holdout = np.delete(training, np.s_[::5]), training[::5]
    parts = (table.evaluations(space, objective, rows) for rows in (training, holdout))
    rows = learning_curves(
        next(parts), next(parts), space, objective, study.method.emulator, seed=study.seed
    )
    use_style(study.figures)
    save_extra(learning_plot(pd.DataFrame(rows)), setup, variant, job.folder / "learning")
