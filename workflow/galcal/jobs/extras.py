"""Save the figure of an optional target."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from galcal.campaign.products import products_of
from galcal.jobs.job import Job
from galcal.report.figures.style import Plot, save, styled


def save_extra(
    job: Job, target: str, draw: Callable[[pd.DataFrame], Plot], table: pd.DataFrame
) -> None:
    setup, folder = job.setup, job.folder / "extras" / target
    with styled(setup.study.figures):
        plot = draw(table)
        name = products_of(setup).prefix(job.variant) + plot.name
        save(replace(plot, name=name), setup.simulator.credit, folder, folder)
