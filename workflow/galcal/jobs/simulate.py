"""Make one batch of runs."""

from galcal.campaign.standing import PROBE_SIZE, probe_has_failed
from galcal.jobs.job import Job
from galcal.runs.execute import Executor, Run
from galcal.runs.runfile import DamagedRun
from galcal.runs.store import progress
from galcal.simulators.base import Output


def run(job: Job) -> None:
    setup, task = job.setup, job.task
    snapshots, needs = setup.study.snapshots, setup.needs(follow_up=task["follow_up"])

    def inspect(outputs: list[Output]) -> None:
        if setup.gives_curves and len(setup.all_snapshots) == 1:
            for measure in setup.measures.values():
                measure({snapshots[0]: outputs[0].tables})

    probe = [point for point, _, _ in task["points"][:PROBE_SIZE]]
    index = setup.store.index(probe)
    if probe_has_failed([progress(index[point], snapshots, needs) for point in probe]):
        print("Nearly all of the first runs failed, so this job makes no more.")
        return
    executor = Executor(
        setup.simulator, setup.plan.identity, setup.store, needs, job.threads, inspect
    )
    first = job.index * task["batch"]
    for position, redshifts in task["runs"][first : first + task["batch"]]:
        point, parameters, overrides = task["points"][position]
        print(f"{point} at z = {redshifts}", flush=True)
        try:
            executor.complete(Run(point, parameters, overrides, redshifts), snapshots)
        except DamagedRun as error:
            print(f"{error}; moved to {setup.store.quarantine(error.path.name)}")
