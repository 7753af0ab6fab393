"""A whole search in memory, in the steps that the workflow takes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import Strategy

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior

Evaluate = Callable[[Proposal], tuple[Array, Array]]
"""Gives log10 y and its shot noise, each (points, bins), with NaN for a run that failed."""


@dataclass
class Search:
    strategy: Strategy
    runs: Runs
    note: str = ""
    """The last proposal's."""
    _fitted: dict[tuple[bytes, bool], "Posterior"] = field(default_factory=dict, repr=False)

    @property
    def seen(self) -> Array:
        return self.strategy.seen(self.runs)

    @property
    def posterior(self) -> "Posterior":
        return self.fit(rough=False)

    def fit(self, *, rough: bool) -> "Posterior":
        """Trained and sampled anew only if the seen runs, or the chains wanted, have changed."""
        key = np.flatnonzero(self.seen).tobytes(), rough
        if key not in self._fitted:
            self._fitted = {key: _fit(self.strategy, self.runs.take(self.seen), rough)}
        return self._fitted[key]


def search(
    strategy: Strategy,
    evaluate: Evaluate,
    runs: Runs | None = None,
    budget: float | None = None,
    watch: Callable[[Search], None] = lambda _: None,
) -> Search:
    """Go on from `runs` with `budget` new ones; by default from none, with `method.runs`.

    `watch` is called after each round.
    """
    problem = strategy.problem
    if runs is None:
        runs = Runs.empty(len(problem.space), len(problem.objective.observed))
    found, left = Search(strategy, runs), strategy.method.runs if budget is None else budget
    state: dict[str, Any] = {}
    while left >= 1:
        proposal = strategy.design(found.runs, left)
        if not len(proposal.unit):
            rough = strategy.rough_will_do(found.runs, left)
            posterior = found.fit(rough=rough) if strategy.uses_posterior else None
            proposal = strategy.ask(found.runs, left, state, posterior)
            state, found.note = proposal.state, proposal.note
        if not len(proposal.unit):
            break
        log_y, noise = evaluate(proposal)
        found.runs = found.runs.extended(
            proposal, np.maximum(log_y, problem.objective.floor), noise
        )
        cheap = sum(proposal.column("cheap"))
        left -= len(proposal.unit) - cheap * (1 - (strategy.model.cheap_cost or 1))
        watch(found)
        if proposal.last:
            break
    return found


def _fit(strategy: Strategy, seen: Runs, rough: bool) -> "Posterior":
    from galcal.methods.emulator.recipes import member_count
    from galcal.methods.emulator.storage import assemble
    from galcal.methods.posterior import Posterior, sample, train
    from galcal.methods.sampling.chains import join_chains

    given, seed = (strategy.problem, strategy.method, seen), strategy.seed
    members = range(member_count(strategy.method.emulator, len(seen.evaluations().unit)))
    emulator = assemble([train(*given, member, seed) for member in members])
    jobs = range(1 if rough else strategy.method.sampler.jobs)
    chains = join_chains([sample(*given, emulator, job, seed, rough) for job in jobs])
    return Posterior(emulator, chains)
