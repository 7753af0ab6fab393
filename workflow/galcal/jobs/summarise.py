"""Write summary.json, and the tables for a paper."""

from galcal.campaign.products import products_of
from galcal.files import write_json, write_text
from galcal.jobs.job import Job
from galcal.report.export import write_csv
from galcal.report.paper import paper_tables
from galcal.report.results import Results
from galcal.report.summary import build_summary


def run(job: Job) -> None:
    summary, folder = build_summary(job.setup), job.folder / "tables"
    write_json(job.folder / "summary.json", summary, indent=1)
    for name, table, numbers in paper_tables(Results(job.folder), products_of(job.setup)):
        write_csv(numbers, folder / f"{name}.csv")
        write_text(folder / f"{name}.tex", table.latex(summary["credit"]))
