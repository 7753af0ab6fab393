"""Bayesian optimisation."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from galcal.methods.novelty import only_new
from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import EXHAUSTED, UNMOVED, Strategy

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior


class Optimiser(Strategy):
    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        from galcal.methods.optimise.propose import propose

        space, objective = self.problem.space, self.problem.objective
        if runs.all_alike(objective.floor):
            return self.stop(UNMOVED)
        count = min(int(budget), self.method.round_size())
        data = runs.evaluations()
        proposal = propose(self.method, space, objective, data, count, seed=self.seed, state=state)
        unit = only_new(proposal.unit, runs.unit[runs.usual])
        if len(proposal.unit) and not len(unit):
            return self.stop(EXHAUSTED)
        return replace(proposal, unit=unit)
