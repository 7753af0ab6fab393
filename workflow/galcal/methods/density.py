"""The posterior density that an emulator and its runs imply."""

from functools import cached_property

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.storage import TrainedEmulator
from galcal.methods.failures import Failures
from galcal.methods.frozen_noise import measure_frozen_noise
from galcal.methods.runs import Runs
from galcal.problem.likelihood import Likelihood
from galcal.problem.problem import Problem

GOOD_RUNS, GOOD_SHARE = 6, 0.15
"""The emulator's typical error is taken among the likeliest runs: these, and this share of all."""
LEAST_TYPICAL_ERROR = 1e-3
"""In dex. Errors are measured against the typical one, so that must not vanish."""


class Density:
    """Its points are (n, parameters + nuisance parameters), in the unit cube of each."""

    def __init__(self, problem: Problem, seen: Runs, emulator: TrainedEmulator) -> None:
        self.problem, self.emulator, self.data = problem, emulator, seen.evaluations()
        self.dimensions = len(problem.space) + len(problem.systematics.space)
        self.failures = Failures(self.data, problem.space)
        self.frozen = measure_frozen_noise(seen, problem.objective, emulator)
        self.exact = Likelihood(problem.objective, problem.likelihood, None, self.frozen.covariance)
        """The likelihood of curves that have no emulator's error."""

    def __call__(self, points: Array) -> Array:
        """log(likelihood x prior), which integrates to the evidence."""
        return self.log_like(points) + self.log_prior(points)

    def log_prior(self, points: Array) -> Array:
        """Regions where the model fails have none."""
        space, systematics = self.problem.space, self.problem.systematics
        unit, nuisance = np.hsplit(points, [len(space)])
        outside = self.failures.barrier(self.model_points(points))
        prior = space.log_prior(unit) + systematics.space.log_prior(nuisance)
        return prior + outside

    def log_like(self, points: Array) -> Array:
        if not self.problem.likelihood.emulator_error:
            return self.exact(self.curves(points))
        mean, own, _ = self.emulator.split(self.model_points(points))
        return self._widened(self.observed(mean, points), own)

    def model_points(self, points: Array) -> Array:
        """Where the model would run."""
        return self.problem.space.snap(points[:, : len(self.problem.space)])

    def observed(self, log_y: Array, points: Array) -> Array:
        """The usual runs' curves at `points`, rid of frozen noise and given their systematics."""
        log_y = self.frozen.remove(log_y, self.problem.objective)
        return self.problem.systematics.apply(log_y, points[:, len(self.problem.space) :])

    def curves(self, points: Array) -> Array:
        """Emulated, as they would be observed."""
        return self.observed(self.emulator.mean(self.model_points(points)), points)

    def precision(self, draws: Array) -> Array:
        """P, such that an error e in the curves at posterior `draws` is worth a chi^2 of e.P.e."""
        return self.exact.precision(self.curves(draws))

    @cached_property
    def likeliest_runs(self) -> Array:
        """Their points, best first, judged with each nuisance parameter at its prior's median."""
        nuisance = self.problem.systematics.space
        middle = nuisance.from_quantiles(np.full((len(self.data.unit), len(nuisance)), 0.5))
        curves = self.observed(self.data.log_y, np.hstack([self.data.unit, middle]))
        merit = self.exact(curves) + self.problem.space.log_prior(self.data.unit)
        return self.data.unit[np.argsort(-merit, kind="stable")]

    @cached_property
    def _widened(self) -> Likelihood:
        good = self.likeliest_runs[: GOOD_RUNS + int(GOOD_SHARE * len(self.data.unit))]
        between = (good + np.roll(good, 1, axis=0)).clip(0, 2) / 2  # at a run the error vanishes
        own = np.maximum(np.median(self.emulator.split(between)[1], axis=0), LEAST_TYPICAL_ERROR)
        typical = self.emulator.own_correlation * own * own[:, None]
        problem = self.problem
        return Likelihood(problem.objective, problem.likelihood, typical, self.frozen.covariance)
