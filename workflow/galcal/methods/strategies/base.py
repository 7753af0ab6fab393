"""The interface of every search strategy.

Planning creates a strategy on every invocation of Snakemake, so its module imports nothing heavy
until `ask`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from galcal.arrays import Array
from galcal.methods.design import design_points
from galcal.methods.novelty import only_new
from galcal.methods.runs import Proposal, Runs
from galcal.methods.settings import Method
from galcal.problem.problem import Problem

if TYPE_CHECKING:
    from galcal.methods.posterior import Posterior

CLOSING_PART = 3
"""Of a budget too small for a whole search, such as an edit's, one part in this many is kept for
each kind of closing run."""
SPARE_POINTS = 4
"""Design points drawn for each that is needed or known, once some have proved to be repeats."""
UNMOVED = (
    "The model's output does not depend on the parameters: every run gave the same curves. Check "
    "that the model reads them, and by these names."
)
SPENT = "method.runs was spent."
EXHAUSTED = "Every point worth a run has been run."


@dataclass(frozen=True)
class Abilities:
    """What a model offers besides its usual runs."""

    replicates: int = 0
    """How many other sets of random numbers it can be run with."""
    cheap_cost: float | None = None
    """Of a run of its cheap version, in full runs, if it has one."""


@dataclass(frozen=True)
class Strategy(ABC):
    """Its answers depend on its arguments alone, so that a search resumes exactly.

    `budget` is how many more runs it may ask for; a cheap one counts as `cheap_cost`.
    """

    problem: Problem
    method: Method
    seed: int
    model: Abilities = Abilities()

    settings: ClassVar[type[Method]] = Method
    """The schema of the study's `method` block."""
    uses_posterior: ClassVar[bool] = False
    """Whether an emulator is trained and sampled before each `ask`."""

    @abstractmethod
    def ask(
        self, runs: Runs, budget: float, state: dict[str, Any], posterior: "Posterior | None"
    ) -> Proposal:
        """The next round. `state` is the last proposal's; `posterior` rests on `seen(runs)`."""

    def design(self, runs: Runs, budget: float) -> Proposal:
        """The points owed before `ask`, at the start or after an edit. It sees no outputs."""
        learning = runs.usual & ~runs.has_role("confirm")
        reserve = self.method.closing_size()
        if runs.has_role("confirm").any():
            reserve = min(reserve, max(1, int(budget) // CLOSING_PART))
        count = min(int(budget) - reserve, self.design_size() - int(learning.sum()))
        unit = self.from_prior(runs, count)
        held = min(self.holdouts_owed(runs), len(unit))
        return Proposal(unit, ["design"] * (len(unit) - held) + ["holdout"] * held)

    def design_size(self) -> int:
        return self.method.design_size(len(self.problem.space))

    def design_quantiles(self, shares: Array) -> Array:
        """Where in the prior the design's points lie, given even `shares` of it."""
        return shares

    def holdout_size(self) -> int:
        return self.method.holdout_size(self.design_size())

    def holdouts_owed(self, runs: Runs) -> int:
        return max(0, self.holdout_size() - int(runs.has_role("holdout").sum()))

    def from_prior(self, runs: Runs, count: int, *, cheap: bool = False) -> Array:
        """The design's next `count` new points; fewer only if whole values allow no more."""
        alike = runs.cheap if cheap else runs.usual
        space, kind, taken = self.problem.space, self.method.design, runs.unit[alike]
        if count <= 0:
            return taken[:0]
        drawn = int((runs.has_role("design", "holdout") & alike).sum())
        shares = design_points(kind, len(space), drawn, count, self.seed)
        unit = only_new(space.from_quantiles(self.design_quantiles(shares)), taken)
        if len(unit) < count:
            spare = SPARE_POINTS * (count + len(taken))
            shares = design_points(kind, len(space), drawn + count, spare, self.seed)
            unit = only_new(np.vstack([unit, space.from_quantiles(shares)]), taken)
        return unit[:count]

    def stop(self, note: str) -> Proposal:
        """The answer that ends a search."""
        return Proposal(np.empty((0, len(self.problem.space))), note=note)

    def seen(self, runs: Runs) -> Array:
        """Which runs the posterior may rest on, by their roles and rounds alone."""
        return np.ones(len(runs), dtype=bool)

    def rough_will_do(self, runs: Runs, budget: float) -> bool:
        """Whether the next `ask` can do with chains that have not converged. It sees no outputs."""
        return False

    def rounds_left(self, budget: float) -> int:
        """The most rounds that spending `budget` takes."""
        return math.ceil(budget / self.method.round_size())
