"""Draw one family of figures."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure

from galcal.campaign.products import STUDY_FAMILY, Products, products_of
from galcal.files import write_json
from galcal.jobs.job import Job
from galcal.report.figures.emulator import emulator_plots
from galcal.report.figures.fits import study_plots
from galcal.report.figures.forecasts import forecast_plots
from galcal.report.figures.posterior import corner_plot
from galcal.report.figures.style import Plot, save, styled
from galcal.report.figures.understanding import sensitivity_plots, tension_plots
from galcal.report.results import Results

FAMILIES = {
    "forecasts": forecast_plots,
    "posterior": lambda variant: [corner_plot(variant)],
    "emulator": emulator_plots,
    "sensitivity": sensitivity_plots,
    "tension": tension_plots,
}


def run(job: Job) -> None:
    results, products, shown = Results(job.folder), products_of(job.setup), []
    credit, owed = results.summary["credit"], list(products.figures[job.part])
    folders = job.folder / "figures", job.folder / "tables"
    with styled(job.setup.study.figures):
        for plot, label in _plots(results, products, job.part):
            if plot.name in owed:
                owed.remove(plot.name)
                save(plot, f"{label} · {credit}" if label else credit, *folders)
                shown.append([plot.name, plot.title, plot.caption, label])
        for name in owed:
            figure = Figure(figsize=(4.6, 1))
            figure.text(0.5, 0.4, "This study has no runs to draw this from.", ha="center")
            save(Plot(name, "", "", figure, pd.DataFrame({"empty": []})), credit, *folders)
    write_json(job.folder / products.figure_files(job.part)[-1], {"shown": shown})


def _plots(results: Results, products: Products, family: str) -> Iterator[tuple[Plot, str | None]]:
    if family == STUDY_FAMILY:
        yield from ((plot, None) for plot in study_plots(results))
        return
    for name, variant in results.variants.items():
        label = variant.summary["label"] if products.prefix(name) else None
        for plot in FAMILIES[family](variant):
            yield replace(plot, name=products.prefix(name) + plot.name), label
