"""Write report.html."""

from galcal.campaign.products import products_of
from galcal.files import read_json
from galcal.jobs.job import Job
from galcal.report.page.writer import write_report
from galcal.report.results import Results


def run(job: Job) -> None:
    products = products_of(job.setup)
    captions = (job.folder / products.figure_files(family)[-1] for family in products.figures)
    shown = [figure for path in captions for figure in read_json(path)["shown"]]
    write_report(Results(job.folder), products, shown)
