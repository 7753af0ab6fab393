"""Enter the planned design in the ledgers, before any of it is run."""

from galcal.jobs.job import Job
from galcal.store.ledger import Round, append_round


def run(job: Job) -> None:
    for design in job.task["designs"]:
        ledger = job.workspace.results / design["ledger"]
        append_round(ledger, design["position"], Round(**design["round"]))
        print(f"{len(design['round']['points'])} design points entered in {ledger}")
