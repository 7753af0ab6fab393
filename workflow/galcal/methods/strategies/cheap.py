"""The first runs of a model's cheap version, which every built-in strategy can use."""

import numpy as np

from galcal.methods.runs import Proposal, Runs
from galcal.methods.strategies.base import Strategy

MOST_COST = 0.5
"""Of a cheap run, in full ones. A dearer one teaches less than it costs."""
TRIAL_SHARE = 0.18
"""Of the budget: what is spent on cheap runs before full ones can show whether they help. So a
useless cheap model costs under a quarter more."""
FEWEST_RUNS = 24
"""Of the budget. A smaller one needs every run to be a full one."""


def cheap_cost(strategy: Strategy) -> float | None:
    """Of a cheap run, if there is a cheap model that may be worth it."""
    cost = strategy.model.cheap_cost
    return cost if cost and cost <= MOST_COST and strategy.method.runs >= FEWEST_RUNS else None


def trial_runs_left(strategy: Strategy, runs: Runs, cost: float, most: int) -> int:
    """None once the search has gone on to choose full runs, or has as many from elsewhere."""
    others = int((runs.usual & runs.has_role("reused", "imported")).sum())
    if (runs.usual & runs.has_role("search")).any() or others >= strategy.method.runs / 2:
        return 0
    return max(0, min(most, int(TRIAL_SHARE * strategy.method.runs / cost)) - int(runs.cheap.sum()))


def with_cheap_design(strategy: Strategy, runs: Runs, full: Proposal, count: int) -> Proposal:
    """Both designs follow one sequence, so each full run has a cheap twin to be compared with."""
    unit = strategy.from_prior(runs, count, cheap=True)
    roles = full.column("role") + ["design"] * len(unit)
    cheap = [False] * len(full.unit) + [True] * len(unit)
    return Proposal(np.vstack([full.unit, unit]), roles, cheap=cheap)
