"""Whole optimisations in one process, on a model cheap enough to repeat them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.design import design_points
from galcal.methods.optimise.propose import propose
from galcal.methods.runs import Evaluations
from galcal.methods.settings import Method
from galcal.problem.objective import Objective
from galcal.problem.space import Space


def optimise(
    evaluate: Callable[[Array], Evaluations],
    method: Method,
    space: Space,
    objective: Objective,
    *,
    seed: int,
) -> Evaluations:
    """The workflow's loop: a first design, then rounds until the runs are spent or it stops."""
    size = method.design_size(len(space))
    data = evaluate(design_points(method.design, len(space), 0, size, seed))
    state: dict[str, Any] = {}
    while (left := method.runs - len(data.unit) - len(data.failed)) > 0:
        count = min(left, method.round_size())
        proposal = propose(method, space, objective, data, count, seed=seed, state=state)
        if not len(proposal.unit):
            break
        new, state = evaluate(proposal.unit), proposal.state
        parts = ("unit", "log_y", "noise", "failed")
        unit, log_y, noise, failed = (np.vstack([getattr(data, p), getattr(new, p)]) for p in parts)
        data = Evaluations(unit, log_y, noise, failed)
    return data


def best_so_far(scores: Array, runs: int) -> Array:
    """The running minimum, held level to `runs` entries if the search stopped early."""
    return np.pad(np.minimum.accumulate(scores), (0, runs - len(scores)), mode="edge")


def repeat_optimisations(
    model: Callable[[Array], Array],
    method: Method,
    space: Space,
    objective: Objective,
    *,
    runs: int,
    repeats: int,
    seed: int,
) -> Array:
    """The best objective so far, (repeats, runs), with the seeds `seed`, `seed` + 1, ...

    `model` maps points (n, parameters) of the unit cube to log10 y (n, bins).
    """

    def evaluate(unit: Array) -> Evaluations:
        log_y = np.maximum(model(unit), objective.floor)
        return Evaluations(unit, log_y, np.zeros_like(log_y), failed=unit[:0])

    method = method.model_copy(update={"kind": "optimise", "runs": runs})
    searches = (optimise(evaluate, method, space, objective, seed=seed + i) for i in range(repeats))
    return np.array([best_so_far(objective(data.log_y), runs) for data in searches])
