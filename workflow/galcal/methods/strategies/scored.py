"""The end of every search: its best fit is run again with random numbers that did not select it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.novelty import is_new
from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import CLOSING_PART, SPENT, Strategy

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior


class Scored(Strategy):
    """Lets the strategy `inner` search with all but the last few runs of the budget."""

    inner: Strategy

    def __init__(self, inner: Strategy) -> None:
        super().__init__(inner.problem, inner.method, inner.seed, inner.model)
        vars(self).update(inner=inner, uses_posterior=inner.uses_posterior, settings=inner.settings)

    def design(self, runs: Runs, budget: float) -> Proposal:
        return self.inner.design(runs, max(0, budget - self._seeds()))

    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        kept = state.get("kept_back", min(self._seeds(), int(budget) // CLOSING_PART))
        note = state.get("over")
        if note is None and budget - kept >= 1:
            inner_state = {key: value for key, value in state.items() if key != "kept_back"}
            proposal = self.inner.ask(runs, budget - kept, inner_state, posterior)
            note = proposal.note
            if len(proposal.unit):
                own = {"kept_back": kept} | ({"over": note} if proposal.last else {})
                return replace(proposal, state=proposal.state | own, last=False)
        note, best = note or SPENT, runs.best(self.problem.objective)
        if best is None:
            return self.stop(note)
        made = runs.replicate[~runs.cheap & ~is_new(runs.unit, runs.unit[[best]])]
        seeds = [seed for seed in range(1, self._seeds() + 1) if seed not in made][: int(budget)]
        unit = np.tile(runs.unit[best], (len(seeds), 1))
        return Proposal(unit, "score", note, replicate=seeds, last=True)

    def design_size(self) -> int:
        return self.inner.design_size()

    def holdout_size(self) -> int:
        return self.inner.holdout_size()

    def seen(self, runs: Runs) -> Array:
        return self.inner.seen(runs) & ~runs.has_role("score")

    def rough_will_do(self, runs: Runs, budget: float) -> bool:
        return self.inner.rough_will_do(runs, budget - self._seeds())

    def rounds_left(self, budget: float) -> int:
        return 1 + self.inner.rounds_left(budget)

    def _seeds(self) -> int:
        return min(self.method.fresh_seeds(), self.model.replicates)
