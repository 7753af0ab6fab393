"""Which emulated numbers may be shown, and where."""

from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array
from galcal.methods.assessment import EmulatorTest
from galcal.methods.emulator_checks import MOST_UNEXPLAINED
from galcal.report.analysis.fit import Fit

DRAWS = 500
REACH = 0.5
"""The tested region is the posterior's extent, and this share of it more on each side."""
ERROR_GROWTH = 2.0
"""Within it the emulator's error may be this many times the largest that fresh runs met."""
HARMLESS_ERROR = 0.02
"""In dex. An error under this, 5%, is allowed however much it has grown."""


@dataclass(frozen=True)
class Region:
    """Where the emulator has passed a test: a box in the unit cube, and a bound on its error."""

    low: list[float]
    high: list[float]
    most_error: float | None
    """Averaged over the bins, in dex. None if the whole prior has passed."""

    def holds(self, unit: Array, sigma: Array) -> bool:
        inside = bool(((self.low <= unit) & (unit <= self.high)).all())
        return inside and (self.most_error is None or bool(sigma.mean() <= self.most_error))


def trusted_region(fit: Fit) -> Region | None:
    if fit.assessment.whole_box.passed:
        return Region([0.0] * len(fit.space), [1.0] * len(fit.space), None)
    if not fit.assessment.near_fit.passed:
        return None
    draws = fit.space.snap(fit.chains.spaced(DRAWS)[:, : len(fit.space)])
    draws = np.vstack([draws, fit.unit(fit.best)])
    errors, margin = fit.emulator.predict(draws)[1].mean(axis=1), REACH * np.ptp(draws, axis=0)
    low, high = np.clip([draws.min(axis=0) - margin, draws.max(axis=0) + margin], 0, 1).tolist()
    return Region(low, high, max(HARMLESS_ERROR, ERROR_GROWTH * float(np.quantile(errors, 0.95))))


def mapped_datasets(fit: Fit) -> list[str]:
    """Those that the emulator gives well enough over the whole prior for sensitivities."""
    found = fit.assessment
    if found.whole_box.passed:
        return list(fit.objective.slices)
    shares = {name: data.unexplained for name, data in found.datasets.items()}
    passed = [k for k, share in shares.items() if share is not None and share <= MOST_UNEXPLAINED]
    return passed if found.depends_on_parameters else []


def withheld(fit: Fit) -> dict[str, str]:
    """For each product that is not shown, or not in full: why, and what it would cost."""
    found, method = fit.assessment, fit.setup.study.method
    near, whole = found.near_fit, found.whole_box
    # A study that asks for no verification has only its hold-out runs to go by.
    tested = near.passed or (whole.passed and not method.verifications())
    remedy = " with method.kind: emulate" if method.kind != "emulate" else ""
    words = {}
    if method.kind == "optimise" and not near.passed:
        words["posterior"] = _with_cost(near, remedy)
    if not tested:
        words["tension"] = _with_cost(near, remedy)
    if not whole.passed:
        words["sensitivity"] = _with_cost(
            whole, remedy or " spread over the prior (method.first_design)"
        )
        if not near.passed:
            words["explorer"] = _with_cost(near, remedy)
    return words


def _with_cost(test: EmulatorTest, remedy: str) -> str:
    cost = f" It would take about {test.more_runs:,} more runs{remedy}." if test.more_runs else ""
    return test.reason + cost
