"""End a round: append the next to each open variant's ledger, and note how the fits stand."""

from typing import Any

from galcal.files import write_json
from galcal.jobs.job import Job
from galcal.store.ledger import append_round


def run(job: Job) -> None:
    setup, manifest = job.setup, job.manifest
    best: dict[str, float] = {}
    notes: dict[str, str] = {}
    chosen: dict[Any, None] = {}
    for calibration in job.standing.calibrations:
        variant = calibration.variant
        table, problem = job.table(variant), setup.problem(variant)
        runs, rows = table.runs(problem), table.chosen(problem.objective)
        best[variant] = float(table.scores(problem.objective, table.rows()).min())
        chosen |= dict.fromkeys(zip(table.ids[rows], table.replicates[rows].tolist(), strict=True))
        # A round waits for all of its runs, so that faults change no number.
        if (request := manifest.requests.get(variant)) and not runs.pending.any():
            calibration.cheap_cost = manifest.cheap_cost
            strategy = setup.strategy(variant, manifest.cheap_cost)
            posterior = job.posterior(variant) if strategy.uses_posterior else None
            proposal = strategy.ask(runs, request["budget"], request["state"], posterior)
            new = calibration.as_round(proposal, job.standing.members(calibration))
            append_round(calibration.ledger, manifest.ledgers[variant], new)
            notes[variant] = proposal.note
            print(f"{variant}: {len(new.points)} points. {proposal.note}")
    write_json(job.rounds.proposal(job.round), {"best": best, "notes": notes, "chosen": [*chosen]})
