"""Bayesian optimisation."""

from typing import TYPE_CHECKING, Any

from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import Strategy

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior


class Optimiser(Strategy):
    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        from galcal.methods.optimise.propose import propose

        space, objective = self.problem.space, self.problem.objective
        count = min(int(budget), self.method.round_size())
        data = runs.evaluations()
        return propose(self.method, space, objective, data, count, seed=self.seed, state=state)
