"""One round of Bayesian optimisation."""

from typing import Any

import numpy as np

from galcal.methods.optimise.feasibility import Feasibility
from galcal.methods.runs import Evaluations, Proposal
from galcal.methods.settings import Method
from galcal.problem.objective import Objective
from galcal.problem.space import Space

FEWEST_RUNS = 3
"""With fewer finished runs there is nothing to model."""


def propose(
    method: Method,
    space: Space,
    objective: Objective,
    data: Evaluations,
    count: int,
    *,
    seed: int,
    state: dict[str, Any],
) -> Proposal:
    """`count` new, distinct points, or none if `ei` has met its stopping rule.

    The result depends on the arguments alone. `state` is that of the last proposal, or empty.
    """
    rng = np.random.default_rng([seed, len(data.unit), len(data.failed)])
    feasibility = Feasibility(data, space)
    if len(data.unit) < FEWEST_RUNS:
        points = np.empty((0, len(space)))
        for _ in range(count):
            points = np.vstack([points, feasibility.emptiest(points, rng)])
        return Proposal(points, note="Too few runs have finished to model; filling the space.")
    if method.optimiser == "ei":
        from galcal.methods.optimise.expected_improvement import propose_by_ei

        return propose_by_ei(objective, data, feasibility, count, rng)
    from galcal.methods.optimise.composite import propose_by_composite

    return propose_by_composite(space, objective, data, feasibility, count, rng, state)
