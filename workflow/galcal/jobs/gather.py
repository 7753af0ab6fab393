"""Write the table of runs. With a run missing or damaged, the planner orders it again."""

from galcal.campaign.gathering import gather
from galcal.campaign.standing import Standing
from galcal.campaign.table import write_tables
from galcal.jobs.job import Job


def run(job: Job) -> None:
    standing, folder = Standing(job.setup), job.workspace.root / job.setup.tables_folder
    if any(state.missing for state in standing.progress.values()):
        return
    tables, damaged = gather(standing, folder)
    for path, error in {error.path: error for error in damaged}.items():
        print(f"{error}; moved to {job.setup.store.quarantine(path.name)}")
    write_tables(folder / ("partial.h5" if damaged else f"{standing.key()}.h5"), tables)
