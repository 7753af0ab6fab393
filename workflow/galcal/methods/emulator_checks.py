"""Where emulated numbers may be shown, and about how many more runs would allow it."""

import math

import numpy as np

from galcal.arrays import Array
from galcal.methods.assessment import EmulatorTest
from galcal.methods.density import Density
from galcal.methods.novelty import is_new
from galcal.methods.runs import Runs
from galcal.methods.settings import FEWEST_HOLDOUTS, FEWEST_VERIFICATIONS, Method
from galcal.methods.verification import MOST_DISTANCE, Verification

MOST_UNEXPLAINED = 0.1
"""Of a data set's variance over the prior. A sensitivity index can be wrong by about as much."""
LEAST_SPREAD = 0.01
"""In dex. A data set that moves less than this over the prior has no sensitivity to get wrong."""
BOX_RUNS_PER_PARAMETER = 10
"""The usual size of a design that maps a whole box (Loeppky, Sacks & Welch 2009)."""
MARGIN = 0.7
"""More runs are counted to bring the distance to this share of what is allowed."""
MOST_TENSION_DISTANCE = 2 * MOST_DISTANCE
"""A tension is read from curves, which are right well before every marginal is."""


def unexplained_shares(density: Density, runs: Runs, over_prior: Array) -> dict[str, float]:
    """By data set; none without enough hold-out runs. `over_prior` are emulated curves."""
    held = runs.take(runs.has_role("holdout") & runs.usual & runs.finished)
    held = held.take(is_new(held.unit, density.data.unit))
    if len(held) < FEWEST_HOLDOUTS:
        return {}
    missed = np.square(density.emulator.mean(held.unit) - held.log_y).mean(axis=0)
    total = over_prior.var(axis=0) + missed + LEAST_SPREAD**2
    slices = density.problem.objective.slices
    return {
        name: float(missed[slices[name]].sum() / total[slices[name]].sum())
        for name in density.exact.terms
    }


def whole_box(shares: dict[str, float], runs: Runs) -> EmulatorTest:
    spread = int(runs.has_role("design", "imported").sum())
    if not shares:
        needed = max(0, BOX_RUNS_PER_PARAMETER * runs.unit.shape[1] - spread) + FEWEST_HOLDOUTS
        reason = f"Under {FEWEST_HOLDOUTS} hold-out runs have tested the emulator over the prior."
        return EmulatorTest(False, reason, _rounded(needed))
    worst = max(shares, key=shares.__getitem__)
    reason = (
        f"Over the prior the emulator misses {shares[worst]:.0%} of the variance of {worst}, "
        f"where {MOST_UNEXPLAINED:.0%} is allowed."
    )
    needed = max(spread, FEWEST_HOLDOUTS) * (shares[worst] / MOST_UNEXPLAINED - 1)
    return EmulatorTest(needed <= 0, reason, _rounded(needed))


def near_fit(test: Verification, needed: int) -> EmulatorTest:
    passed = test.runs_agree and test.error.distance <= MOST_TENSION_DISTANCE
    return EmulatorTest(passed, test.reason, 0 if passed else needed)


def more_runs(test: Verification, density: Density, method: Method) -> int:
    """For a verified posterior. The distance falls about as one over the number of runs."""
    if test.runs_agree and test.error.distance <= MOST_DISTANCE:
        return 0
    waves = len(density.data.unit) * (test.error.distance / (MARGIN * MOST_DISTANCE) - 1)
    if test.surprise is not None or len(density.data.failed):
        waves = max(waves, method.round_size())
    return _rounded(max(0, waves) + max(FEWEST_VERIFICATIONS, method.closing_size()))


def _rounded(runs: float) -> int:
    """Up, to the two figures that such an estimate deserves at most."""
    if runs <= 0:
        return 0
    step = 10 ** max(0, math.floor(math.log10(runs)) - 1)
    return int(math.ceil(runs / step) * step)
