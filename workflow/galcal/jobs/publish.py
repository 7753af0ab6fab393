"""Copy the finished results to the study's folder. The summary comes last."""

import shutil

from galcal.files import atomic
from galcal.jobs.job import Job


def run(job: Job) -> None:
    site, folder = job.folder / "site", job.setup.folder
    for name in ("figures", "tables", "variants"):
        shutil.rmtree(folder / name, ignore_errors=True)
        shutil.copytree(site / name, folder / name)
    for name in ("report.html", "summary.json"):
        with atomic(folder / name) as temporary:
            shutil.copyfile(site / name, temporary)
