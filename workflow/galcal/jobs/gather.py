"""Write the round's table of runs. A damaged run is set aside, and the next round makes it."""

from pathlib import Path

from galcal.campaign.gathering import Gatherer
from galcal.campaign.run_checks import check_runs
from galcal.campaign.table import write_tables
from galcal.errors import InputError, located
from galcal.files import read_json_or
from galcal.jobs.job import Job


def run(job: Job) -> None:
    rounds, standing, earlier = job.rounds, job.standing, job.manifest.earlier_table
    if reason := read_json_or(rounds.abandoned(job.round), {}).get("reason"):
        raise InputError(f"{reason}. Nothing is stored against them; mend the model or the ranges.")
    gatherer = Gatherer(standing, rounds.root / earlier / "table.h5" if earlier else None)
    tables = gatherer.tables()
    for path, error in gatherer.damaged.items():
        print(f"{error}; moved to {job.setup.store.quarantine(path.name)}")
    with located(job.setup.plan.source):
        for variant, table in tables.items():
            check_runs(job.setup, variant, table)
    write_tables(
        Path(rounds.table(job.round)), tables, {} if gatherer.damaged else standing.outcome()
    )
