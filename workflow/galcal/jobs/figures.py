"""Assemble the study's folder: summary, variants, figures, tables and the report."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

from galcal.files import write_json
from galcal.jobs.job import Job
from galcal.report.export import write_csv
from galcal.report.figures.emulator import emulator_plots
from galcal.report.figures.fits import study_plots
from galcal.report.figures.forecasts import forecast_plots
from galcal.report.figures.latex import (
    forecast_latex,
    parameter_latex,
    variants_latex,
    variants_table,
)
from galcal.report.figures.posterior import corner_plot
from galcal.report.figures.report import Shown, write_report
from galcal.report.figures.style import Plot, save, use_style
from galcal.report.figures.summary import build_summary
from galcal.report.figures.understanding import understanding_plots
from galcal.report.results import Results, Variant


def run(job: Job) -> None:
    site = job.folder / "site"
    for name, task in job.task["analyses"].items():
        source, hidden = (
            job.workspace.root / task / "variant",
            shutil.ignore_patterns(".snakemake*"),
        )
        shutil.copytree(source, site / "variants" / name, ignore=hidden, dirs_exist_ok=True)
    write_json(site / "summary.json", build_summary(job.setup, site, job.folder.name), indent=1)
    results, shown = Results(site), []
    credit, tables = results.summary["credit"], site / "tables"
    use_style(job.setup.study.figures)

    def keep(plot: Plot, label: str | None) -> None:
        save(plot, f"{label} · {credit}" if label else credit, site / "figures", tables)
        shown.append(Shown(plot.name, plot.title, plot.caption, label))

    for plot in study_plots(results):
        keep(plot, None)
    several = len(results.variants) > 1
    for name, variant in results.variants.items():
        prefix = f"{name}_" if several else ""
        for plot in _variant_plots(variant):
            keep(
                replace(plot, name=prefix + plot.name),
                variant.summary["label"] if several else None,
            )
        write_csv(variant.table("parameters"), tables / f"{prefix}parameters.csv")
        (tables / f"{prefix}parameters.tex").write_text(parameter_latex(variant, credit), "utf-8")
        if variant.has("forecast_totals"):
            totals = variant.table("forecast_totals")
            write_csv(totals, tables / f"{prefix}forecasts.csv")
            (tables / f"{prefix}forecasts.tex").write_text(forecast_latex(totals, credit), "utf-8")
    if several:
        write_csv(variants_table(results), tables / "variants.csv")
        (tables / "variants.tex").write_text(variants_latex(results, credit), "utf-8")
    write_report(results, shown)


def _variant_plots(variant: Variant) -> Iterator[Plot]:
    yield from forecast_plots(variant)
    yield corner_plot(variant)
    yield from emulator_plots(variant)
    yield from understanding_plots(variant)
