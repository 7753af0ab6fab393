"""Train one member of a variant's emulator."""

from galcal.jobs.job import Job
from galcal.methods.emulator.storage import save_member
from galcal.methods.emulator.training import train_member


def run(job: Job) -> None:
    setup, variant = job.setup, job.task["variant"]
    arrays = train_member(
        job.training(variant),
        setup.space(variant),
        setup.objective(variant),
        setup.study.method.emulator,
        member=job.index,
        seed=setup.study.seed,
    )
    save_member(job.folder / f"member{job.index}.h5", arrays)
