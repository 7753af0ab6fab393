"""Save the figure of an optional target."""

from dataclasses import replace
from pathlib import Path

from galcal.campaign.setup import Setup
from galcal.report.figures.style import Plot, save
from galcal.report.figures.summary import credit_for


def save_extra(plot: Plot, setup: Setup, variant: str, folder: Path) -> None:
    if setup.study.variants:
        plot = replace(plot, name=f"{variant}_{plot.name}")
    save(plot, credit_for(setup), folder, folder)
