"""Make one job's runs."""

from galcal.campaign.execute import Executor, NothingWorks
from galcal.campaign.points import Point
from galcal.files import write_json
from galcal.jobs.job import Job


def run(job: Job) -> None:
    manifest, abandoned = job.manifest, job.rounds.abandoned(job.round)
    if abandoned.exists():
        print("No run of this round works, so this job makes none.")
        return
    points = [Point(**point) for point in manifest.points]
    others = [Point(**point) for point in manifest.controls] + points
    runs = [(points[position], redshifts) for position, redshifts in manifest.runs_of(job.part)]
    print(f"{len(runs)} runs, of {', '.join(dict.fromkeys(p.id for p, _ in runs))}", flush=True)
    executor = Executor(job.setup, job.threads, manifest.follow_up, manifest.cluster, others)
    try:
        executor.make(runs, job.on_run)
    except NothingWorks as error:
        if manifest.follow_up:
            raise
        # A failed job would be submitted again, and so would thousands beside it.
        write_json(abandoned, {"reason": str(error)})
        print(error)
