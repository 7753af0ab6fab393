"""Whether a model fits the data, judged by the observed errors whatever the likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2

from galcal.arrays import Array
from galcal.problem.discrepancy import SCALE_WITHOUT_ERRORS, Discrepancy
from galcal.problem.gaussian import SHARPEST_LIMIT, GaussianTerm
from galcal.problem.objective import Target
from galcal.problem.problem import Problem

SIGNIFICANCE = 0.01
"""A fit is poor if chance would give so large a chi^2 less often than this."""
FARTHEST = 0.5
"""In dex. Half the points of a data set this far off are a poor fit, however large their errors."""


@dataclass(frozen=True)
class Yardstick:
    """What one data set is judged by. Data with no errors are given SCALE_WITHOUT_ERRORS."""

    target: Target
    bins: slice
    stated: float
    """The discrepancy that the study allows in dex, as `gaussian` does."""

    @property
    def has_errors(self) -> bool:
        return bool(self.target.errors.any())

    def chi2(self, log_y: Array, allowed: Array | None = None) -> Array:
        """Of curves (n, all bins), with the covariance `allowed` (all bins, all bins) added."""
        residuals, covariance = self._residuals(log_y), self.target.errors
        stand_in = np.where(self.target.limit, SHARPEST_LIMIT, SCALE_WITHOUT_ERRORS)
        covariance = covariance + np.diag(np.where(np.diag(covariance), 0, stand_in**2))
        if allowed is not None:
            added = allowed[self.bins, self.bins] + self.stated**2 * np.eye(len(covariance))
            covariance = covariance + added
        return np.vecdot(residuals, np.linalg.solve(covariance, residuals.T).T)

    def distance(self, log_y: Array) -> Array:
        """The median miss of the points, in dex."""
        in_dex = self.target.scale is None
        return np.median(np.abs(self._residuals(log_y)), axis=1) * in_dex

    def discrepancy(self, log_y: Array, noise: Array) -> float:
        """Its size in dex, as the default likelihood infers it from curves with this `noise`."""
        own = noise[self.bins, self.bins]
        term = GaussianTerm(self.target, Discrepancy.inferred(self.target, 1), 0 * own, own)
        return term.size(log_y[:, self.bins])

    def _residuals(self, log_y: Array) -> Array:
        curves = log_y[:, self.bins]
        return np.where(self.target.slack(curves), 0, curves - self.target.observed)


def yardsticks(problem: Problem) -> dict[str, Yardstick]:
    """Of the data sets that have any weight."""
    objective, settings = problem.objective, problem.likelihood
    stated = settings.discrepancy if settings.kind == "gaussian" else 0
    fitted = (target for target in objective.targets if target.weight > 0)
    return {t.name: Yardstick(t, objective.slices[t.name], stated) for t in fitted}


def log_chances(sticks: dict[str, Yardstick], log_y: Array, allowed: Array) -> Array:
    """The log chance of a worse fit than each curve's: (data sets and then all together, n)."""
    values = np.array([stick.chi2(log_y, allowed) for stick in sticks.values()])
    points = np.array([[len(stick.target.x)] for stick in sticks.values()])
    values, points = (np.vstack([each, each.sum(axis=0)]) for each in (values, points))
    return np.asarray(chi2.logsf(values, points))


def missed(sticks: dict[str, Yardstick], log_y: Array, allowed: Array) -> list[str]:
    """The data sets that one curve (1, bins) does not fit; all, if it misses them only together."""
    *each, together = log_chances(sticks, log_y, allowed)[:, 0]
    names = [
        name
        for (name, stick), chance in zip(sticks.items(), each, strict=True)
        if chance < np.log(SIGNIFICANCE / len(sticks)) or stick.distance(log_y)[0] > FARTHEST
    ]
    return names or (list(sticks) if together < np.log(SIGNIFICANCE) else [])
