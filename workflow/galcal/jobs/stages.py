"""Run one job of a stage, and recover from damaged files."""

import importlib

from galcal.errors import DamagedFile, NodeFault, disk_faults
from galcal.jobs.job import Job


def run_stage(stage: str, job: Job) -> None:
    """Raises InputError or NodeFault with a message for the user."""
    with disk_faults():
        try:
            importlib.import_module(f"galcal.jobs.{stage}").run(job)
        except DamagedFile as error:
            if error.path.is_relative_to(job.folder.parent / "store" / "runs"):
                job.setup.store.quarantine(error.path.name)
            elif error.path.is_relative_to(job.folder):
                error.path.unlink(missing_ok=True)
            else:
                raise
            raise NodeFault(f"{error}. Run the same command again, which makes it anew.") from None
