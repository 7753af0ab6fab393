"""Append the next round to each open variant's ledger: a wave, confirmations or optimiser steps."""

from typing import Any

from galcal.jobs.job import Job
from galcal.methods.runs import Proposal
from galcal.store.ledger import Role, Round, append_round


def run(job: Job) -> None:
    setup = job.setup
    for request in job.task["requests"]:
        variant, proposal = request["variant"], _proposal(job, request)
        space = setup.space(variant)
        points = space.from_unit(proposal.unit.reshape(-1, len(space))).tolist()
        roles: list[Role] = [proposal.role] * len(points)
        goal, budget = request["goal"], setup.study.method.runs
        new = Round(goal, budget, list(space.names), points, roles, proposal.note, proposal.state)
        append_round(setup.results / request["ledger"], request["position"], new)
        print(f"{variant}: {len(points)} points to {proposal.role}. {proposal.note}")


def _proposal(job: Job, request: dict[str, Any]) -> Proposal:
    setup, variant, remaining = job.setup, request["variant"], request["remaining"]
    method, objective, data = setup.study.method, setup.objective(variant), job.training(variant)
    seed, state = setup.study.seed, request["state"]
    if method.kind == "optimise":
        from galcal.methods.optimise.propose import propose

        count = min(remaining, method.round_size())
        return propose(method, setup.space(variant), objective, data, count, seed=seed, state=state)

    from galcal.methods.emulator.storage import load_emulator
    from galcal.methods.sampling.chains import load_chains
    from galcal.methods.sampling.waves import next_round

    emulator = load_emulator(job.workspace.paths(request["members"]))
    chains = load_chains(job.workspace.paths(request["chains"]))
    return next_round(method, objective, data, emulator, chains, remaining, seed=seed, state=state)
