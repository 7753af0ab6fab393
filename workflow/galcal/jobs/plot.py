"""Draw one family of figures."""

from galcal.campaign.products import products_of
from galcal.files import write_json
from galcal.jobs.job import Job
from galcal.report.figures.families import RESULT_FAMILIES, draw_family
from galcal.report.figures.style import styled
from galcal.report.results import Results


def run(job: Job) -> None:
    products = products_of(job.setup)
    with styled(job.setup.study.figures, truetype=job.part in RESULT_FAMILIES):
        shown = draw_family(Results(job.folder), products, job.part)
    write_json(job.folder / products.figure_files(job.part)[-1], {"shown": shown})
