"""Emulation: one design or waves, then fresh runs that verify the posterior and confirm the fit."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.recipes import choose_recipe
from galcal.methods.novelty import only_new
from galcal.methods.runs import Proposal, Runs
from galcal.methods.settings import FEWEST_HOLDOUTS, FEWEST_VERIFICATIONS, SamplerSettings
from galcal.methods.strategies.base import CLOSING_PART, EXHAUSTED, SPENT, UNMOVED, Strategy
from galcal.methods.strategies.cheap import cheap_cost, trial_runs_left, with_cheap_design

if TYPE_CHECKING:
    from galcal.methods.density import Density
    from galcal.methods.posterior import Posterior
    from galcal.methods.sampling.chains import Chains
    from galcal.methods.strategies.waves import Waves

RUNS_PER_REPEATED_POINT, MOST_REPEATED_POINTS = 25, 3
"""So repeats take at most an eighth of the budget."""
FEWEST_REPEATED_POINTS = 2
"""One point cannot tell frozen noise from run-to-run noise."""
MOST_CHEAP_DESIGN = 300
"""Enough to map a box of some 15 parameters, and well within what the Gaussian processes keep."""
FEWEST_TWINS, TWIN_PART = 8, 10
"""Full runs in a design that has cheap ones: these, or one in so many of the budget. They need
only show how the two models differ."""


class Emulation(Strategy):
    uses_posterior = True

    @property
    def cheap_cost(self) -> float | None:
        """Only waves of Gaussian processes learn from cheap runs."""
        method = self.method
        can_learn = method.waves and choose_recipe(method.emulator, method.runs) == "gp"
        return cheap_cost(self) if can_learn else None

    def design_size(self) -> int:
        if self.cheap_cost and not self.method.first_design:
            return min(super().design_size(), max(FEWEST_TWINS, self.method.runs // TWIN_PART))
        return super().design_size()

    def holdout_size(self) -> int:
        """A design of cheap runs can map the whole box, but only full runs can show that."""
        owed = self.cheap_cost and self.method.holdout is None
        enough = owed and self.design_size() >= FEWEST_HOLDOUTS + FEWEST_TWINS
        return max(super().holdout_size(), FEWEST_HOLDOUTS if enough else 0)

    def design(self, runs: Runs, budget: float) -> Proposal:
        full, cost = super().design(runs, budget), self.cheap_cost
        if not cost or runs.has_role("search").any():
            return full
        affordable = int((budget - self.method.closing_size() - len(full.unit)) / cost)
        count = min(affordable, trial_runs_left(self, runs, cost, MOST_CHEAP_DESIGN))
        return with_cheap_design(self, runs, full, count)

    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        from galcal.methods.density import Density
        from galcal.methods.strategies.waves import Waves
        from galcal.methods.verification import verify

        assert posterior is not None
        if runs.all_alike(self.problem.objective.floor):
            return self.stop(UNMOVED)
        method, seen, chains = self.method, self.seen(runs), posterior.chains
        density = Density(self.problem, runs.take(seen), posterior.emulator)
        room, scale = int(budget) - method.closing_size(), state.get("error_scale", 1.0)
        if not method.waves:
            ready, note, room = False, "One design, with no waves.", 0
        elif state.get("verifying"):
            test = verify(density, chains, runs, seen, self.seed)
            if test.verified or room < 1:
                return self.stop(test.reason)
            ready, note, scale = False, test.reason, max(1.0, test.error_scale)
        else:
            ready, distance, chains = self._readiness(density, posterior, runs, scale)
            note = f"The posterior's estimated distance from the exact one was {distance:.2f}."
            note = note if room >= 1 else f"{SPENT} {note}"
        waves = Waves(density, chains, runs, np.random.default_rng([self.seed, len(runs)]))
        state = {"error_scale": scale}
        # Equal waves, so that the last is not a stub that costs a whole retraining.
        count = max(1, round(room / method.round_size()))
        due = ready or count == 1 or runs.has_role("search").any()
        again, seeds = self._repeats(density.likeliest_runs, runs, room if due else 0)
        worth = 0 if ready or room < 1 else -(-(room - len(again)) // count)
        helps = posterior.emulator.uses_cheap
        wave, cheap = waves.search(worth, self.cheap_cost if helps else None)
        if len(wave) or len(again):
            roles = ["search"] * len(wave) + ["repeat"] * len(again)
            seeds, cheap = [0] * len(wave) + seeds, cheap + [False] * len(again)
            return Proposal(np.vstack([wave, again]), roles, note, state, seeds, cheap)
        return self._closing(waves, runs, int(budget), note, state if ready else None)

    def seen(self, runs: Runs) -> Array:
        """Runs that tested the emulator are learned from only once the search has gone on."""
        latest = runs.rounds[runs.has_role("design", "search")].max(initial=-1)
        tested = runs.has_role("confirm", "verify") & (runs.rounds < latest)
        return tested | runs.has_role("imported", "reused", "design", "search", "repeat")

    def rough_will_do(self, runs: Runs, budget: float) -> bool:
        testing = (runs.has_role("verify", "confirm") & ~self.seen(runs)).any()
        return self.method.waves and budget >= self.method.closing_size() + 1 and not testing

    def rounds_left(self, budget: float) -> int:
        if not self.method.waves:
            return 1
        closing = self.method.closing_size()
        return 2 + math.ceil(max(0, budget - closing) / min(closing, self.method.round_size()))

    def _readiness(
        self, density: "Density", posterior: "Posterior", runs: Runs, scale: float
    ) -> tuple[bool, float, "Chains"]:
        """Whether the posterior is worth a test, its estimated distance, and chains to draw on."""
        from galcal.methods.posterior import sample
        from galcal.methods.sampling.smc import DRAWS
        from galcal.methods.verification import MOST_DISTANCE, posterior_error

        method, chains = self.method, posterior.chains
        # Other studies' runs can be all that this one was allowed, and then a pass is enough.
        plenty = runs.usual.sum() + method.closing_size() >= method.runs
        goal = MOST_DISTANCE if plenty else method.tolerance
        distance = posterior_error(density, chains, self.seed, scale).distance
        if distance <= goal and chains.rough:
            # One stretch of chains gives fair draws, whether or not it passes as converged.
            brief = method.model_copy(update={"sampler": SamplerSettings(steps=DRAWS)})
            seen = runs.take(self.seen(runs))
            chains = sample(self.problem, brief, seen, posterior.emulator, 0, self.seed)
            distance = posterior_error(density, chains, self.seed, scale).distance
        return distance <= goal, distance, chains

    def _repeats(self, likeliest: Array, runs: Runs, room: int) -> tuple[Array, list[int]]:
        """Points and their seeds, once in a search: good runs with other random numbers."""
        seeds = min(self.method.fresh_seeds(), self.model.replicates)
        most = min(MOST_REPEATED_POINTS, self.method.runs // RUNS_PER_REPEATED_POINT)
        most = min(most, max(0, room) // max(1, seeds))
        points = only_new(likeliest, runs.unit[runs.replicate > 0])[:most]
        if len(points) < FEWEST_REPEATED_POINTS or runs.has_role("repeat").any():
            points = points[:0]
        return points.repeat(seeds, axis=0), list(range(1, seeds + 1)) * len(points)

    def _closing(
        self,
        waves: "Waves",
        runs: Runs,
        budget: int,
        note: str,
        state: dict[str, Any] | None = None,
    ) -> Proposal:
        """The round that tests the posterior. With a `state`, the search may go on after it."""
        method = self.method
        confirm = min(method.confirmations(), budget)
        if method.verifications() and budget < method.closing_size():
            confirm = min(confirm, max(1, budget // CLOSING_PART))
        verify = min(method.verifications(), budget - confirm)
        if verify < FEWEST_VERIFICATIONS:
            confirm, verify = min(budget, method.closing_size()), 0
        draws = waves.draws(verify)
        by_chain = method.sampler.kind == "metropolis"
        best = waves.chain_bests(confirm) if by_chain else waves.best_fits(confirm)
        if not len(draws) + len(best):
            return self.stop(EXHAUSTED)
        held = self.from_prior(runs, min(self.holdouts_owed(runs), budget - len(draws) - len(best)))
        roles = ["verify"] * len(draws) + ["confirm"] * len(best) + ["holdout"] * len(held)
        last = state is None or not verify or len(roles) == budget
        state = (state or {}) | {"verifying": True}
        return Proposal(np.vstack([draws, best, held]), roles, note, state, last=last)
