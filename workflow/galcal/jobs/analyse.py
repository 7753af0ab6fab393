"""Write one variant's folder of results."""

from pathlib import Path

from galcal.campaign.products import products_of
from galcal.jobs.job import Job
from galcal.methods.verdict import assess
from galcal.report.analysis.fit import Fit
from galcal.report.analysis.folder import write_folder


def run(job: Job) -> None:
    setup, variant = job.setup, job.variant
    problem, table, posterior = setup.problem(variant), job.table(variant), job.posterior(variant)
    runs = table.runs(problem)
    seen = setup.strategy(variant, job.manifest.cheap_cost).seen(runs)
    found = assess(problem, job.method(variant), runs, seen, posterior, setup.study.seed)
    fit = Fit(setup, variant, table, runs, seen, posterior.emulator, posterior.chains, found)

    (calibration,) = (each for each in job.standing.calibrations if each.variant == variant)
    last, notes = calibration.last_round(), list(calibration.notes)
    if inherited := calibration.inherited(job.standing.counted[variant]):
        notes.append(
            f"{inherited} runs were chosen for another study, or for an earlier version of this "
            "one, so a run from an empty results folder would give other numbers."
        )
    members = [Path(path) for path in job.rounds.members(job.round, variant)]
    write_folder(fit, members, products_of(setup).variant_files, last.note if last else "", notes)
