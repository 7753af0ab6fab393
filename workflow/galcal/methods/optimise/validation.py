"""Whole optimisations in one process, on a model cheap enough to repeat them."""

from collections.abc import Callable

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.loop import search
from galcal.methods.novelty import is_new
from galcal.methods.runs import Evaluations, Proposal
from galcal.methods.sampling.metropolis import metropolis
from galcal.methods.settings import Method
from galcal.methods.strategies.optimiser import Optimiser
from galcal.problem.objective import Objective
from galcal.problem.problem import Problem
from galcal.problem.space import Space

PAPER_B, PAPER_CHAINS, PAPER_STEPS = 0.0005, 20, 10_000
"""Of the Metropolis search with which Elliott et al. find their emulator's minimum."""


def optimise(
    evaluate: Callable[[Array], Evaluations],
    method: Method,
    space: Space,
    objective: Objective,
    *,
    seed: int,
) -> Evaluations:
    """The runs of one optimisation."""

    def in_rows(proposal: Proposal) -> tuple[Array, Array]:
        found = evaluate(proposal.unit)
        rows = np.full((2, len(proposal.unit), len(objective.observed)), np.nan)
        rows[:, is_new(proposal.unit, found.failed)] = found.log_y, found.noise
        return rows[0], rows[1]

    strategy = Optimiser(Problem(space, objective, method.likelihood), method, seed)
    return search(strategy, in_rows).runs.evaluations()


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
        log_y = model(unit)
        return Evaluations(unit, log_y, np.zeros_like(log_y), failed=unit[:0])

    method = method.model_copy(update={"kind": "optimise", "runs": runs})
    searches = (optimise(evaluate, method, space, objective, seed=seed + i) for i in range(repeats))
    return np.array([best_so_far(objective(data.log_y), runs) for data in searches])


def emulated_minimum(emulator: Emulator, space: Space, objective: Objective, seed: int) -> float:
    """The lowest objective that the paper's Metropolis chains find."""

    def log_like(unit: Array) -> Array:
        return -objective(emulator.mean(space.snap(unit))) / PAPER_B

    rng = np.random.default_rng([seed, 0])
    chains = metropolis(log_like, len(space), PAPER_CHAINS, PAPER_STEPS, rng)
    return float(-PAPER_B * chains.best_log_like.max())
