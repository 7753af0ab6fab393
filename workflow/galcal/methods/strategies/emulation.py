"""Emulation: one design or waves, then confirmations."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from galcal.arrays import Array
from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import Strategy

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior


class Emulation(Strategy):
    uses_posterior = True

    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        from galcal.methods.sampling.waves import next_round

        assert posterior is not None
        data = runs.take(self.seen(runs)).evaluations()
        fit = posterior.emulator, posterior.chains
        proposal = next_round(
            self.method,
            self.problem.objective,
            data,
            *fit,
            int(budget),
            seed=self.seed,
            state=state,
        )
        return replace(proposal, last=proposal.role == "confirm")

    def seen(self, runs: Runs) -> Array:
        return runs.has_role("imported", "reused", "design", "search", "repeat")

    def rounds_left(self, budget: float) -> int:
        if not self.method.waves:
            return 1
        return 1 + math.ceil(
            max(0, budget - self.method.confirmations()) / self.method.round_size()
        )
