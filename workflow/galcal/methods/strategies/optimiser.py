"""Bayesian optimisation."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.novelty import only_new
from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import EXHAUSTED, UNMOVED, Strategy
from galcal.methods.strategies.cheap import cheap_cost, trial_runs_left, with_cheap_design

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior

MOST_CHEAP_RUNS = 240
"""The optimiser gains little beyond this many runs of one model."""
CHEAP_ROUND_FACTOR = 4
"""A round has this many cheap runs for each full one that it could have: fewer rounds would
teach less, and more would each wait in the queue."""
SPREAD = 4
"""Every so many of the cheap model's best fits is run in full: the very best lie too close
together to show any slope."""
DESIGN_SPAN = 0.6
"""The middle share of each prior that holds the usual design. Models run wild near the corners,
and a few such runs teach nothing about the way to the data."""
FEWEST_RUNS = 4
"""Full runs in a design that has cheap ones. They measure the cost, and test the model."""


class Optimiser(Strategy):
    """With a cheap model it optimises that first, and then goes on from its best fits."""

    @property
    def cheap_cost(self) -> float | None:
        return cheap_cost(self) if self.method.optimiser == "composite" else None

    def design(self, runs: Runs, budget: float) -> Proposal:
        full, count = super().design(runs, budget), self._cheap_round(runs, budget)
        if runs.cheap.any():
            return replace(full, unit=full.unit[:0], role="design")
        return with_cheap_design(self, runs, full, count) if count else full

    def design_size(self) -> int:
        return self.method.first_design or min(
            super().design_size(), FEWEST_RUNS if self.cheap_cost else self.method.runs
        )

    def design_quantiles(self, shares: Array) -> Array:
        if self.method.optimiser == "ei" or self.method.first_design:
            return shares
        return 0.5 + DESIGN_SPAN * (shares - 0.5)

    def rounds_left(self, budget: float) -> int:
        cheap = MOST_CHEAP_RUNS // (CHEAP_ROUND_FACTOR * self.method.round_size())
        return super().rounds_left(budget) + (1 + cheap if self.cheap_cost else 0)

    def _cheap_round(self, runs: Runs, budget: float) -> int:
        if not (cost := self.cheap_cost):
            return 0
        left = min(trial_runs_left(self, runs, cost, MOST_CHEAP_RUNS), int(budget / 2 / cost))
        return min(left, CHEAP_ROUND_FACTOR * self.method.round_size())

    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        from galcal.methods.optimise.composite import handed_on
        from galcal.methods.optimise.propose import propose

        space, objective = self.problem.space, self.problem.objective
        if runs.all_alike(objective.floor):
            return self.stop(UNMOVED)
        count, data = min(int(budget), self.method.round_size()), runs.evaluations()
        if data.cheap and (cheap := self._cheap_round(runs, budget)):
            found = propose(
                self.method, space, objective, data.cheap, cheap, seed=self.seed, state=state
            )
            if len(unit := only_new(found.unit, runs.unit[runs.cheap])):
                return replace(found, unit=unit, cheap=True)
        if data.cheap and not (runs.usual & runs.has_role("search")).any():
            best = data.cheap.unit[np.argsort(objective(data.cheap.log_y), kind="stable")]
            if len(unit := only_new(best[: SPREAD * count : SPREAD], runs.unit[runs.usual])):
                note = "The cheap model's best fits."
                return Proposal(unit, note=note, state=handed_on(state, data))
            state = {}
        proposal = propose(self.method, space, objective, data, count, seed=self.seed, state=state)
        unit = only_new(proposal.unit, runs.unit[runs.usual])
        if len(proposal.unit) and not len(unit):
            return self.stop(EXHAUSTED)
        return replace(proposal, unit=unit)
