"""Make one batch of runs."""

from galcal.campaign.execute import Executor, Run
from galcal.campaign.probe import Probe
from galcal.errors import MissingCurve, ModelFailure
from galcal.jobs.job import Job
from galcal.problem.statistics.output import Output
from galcal.store.runfile import DamagedRun


def run(job: Job) -> None:
    setup, task = job.setup, job.task
    snapshots, needs = setup.study.snapshots, setup.needs(follow_up=task["follow_up"])

    def doubt(outputs: list[Output]) -> str:
        try:
            for measure in setup.measures.values() if setup.gives_curves else ():
                measure({0.0: outputs[0].tables})
        except ModelFailure as failure:
            # With several snapshots, each may rightly give only some of the data sets.
            if len(setup.all_snapshots) == 1 or not isinstance(failure, MissingCurve):
                return str(failure)
        return ""

    probe = Probe(job.folder)
    executor = Executor(
        setup.simulator, setup.plan.identity, setup.store, needs, job.threads, doubt
    )
    first = job.index * task["batch"]
    for position, redshifts in task["runs"][first : first + task["batch"]]:
        point, parameters, overrides = task["points"][position]
        if probe.abandoned():
            print("Nearly all of the first runs failed, so this job makes no more.")
            return
        probe.enrol(point)
        print(f"{point} at z = {redshifts}", flush=True)
        try:
            if not executor.complete(Run(point, parameters, overrides, redshifts), snapshots):
                probe.judge(setup.store, snapshots, needs)
        except DamagedRun as error:
            print(f"{error}; moved to {setup.store.quarantine(error.path.name)}")
