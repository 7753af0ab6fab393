"""Write summary.json, and the tables for a paper."""

from galcal.files import write_json, write_text
from galcal.jobs.job import Job
from galcal.report.export import write_csv
from galcal.report.figures.latex import (
    forecast_latex,
    parameter_latex,
    variants_latex,
    variants_table,
)
from galcal.report.results import Results
from galcal.report.summary import build_summary


def run(job: Job) -> None:
    write_json(job.folder / "summary.json", build_summary(job.setup), indent=1)
    results, tables = Results(job.folder), job.folder / "tables"
    credit, several = results.summary["credit"], len(results.variants) > 1
    for name, variant in results.variants.items():
        prefix = f"{name}_" if several else ""
        write_csv(variant.table("parameters"), tables / f"{prefix}parameters.csv")
        write_text(tables / f"{prefix}parameters.tex", parameter_latex(variant, credit))
        if variant.has("forecast_totals"):
            totals = variant.table("forecast_totals")
            write_csv(totals, tables / f"{prefix}forecasts.csv")
            write_text(tables / f"{prefix}forecasts.tex", forecast_latex(totals, credit))
    if several:
        write_csv(variants_table(results), tables / "variants.csv")
        write_text(tables / "variants.tex", variants_latex(results, credit))
