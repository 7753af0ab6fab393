"""A Gaussian-process emulator of every bin. Predicting needs only NumPy."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.fields import draw_fields
from galcal.methods.emulator.gp_errors import error_terms, fit_error_model, latent_error
from galcal.methods.emulator.gp_kernel import covariance, expand, prior_variance, warp
from galcal.methods.emulator.informative import Belief, greedy_choice
from galcal.methods.emulator.residuals import bin_correlation, nearness, to_correlation
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective
from galcal.problem.space import Space

COMPRESSION = 1.0
"""In dex."""
CHUNK = 128
"""Points predicted at a time, so that the work stays in the processor's cache."""
SMALLEST_ERROR = 1e-4
STEPS = (25, 35, 30)
"""Of the kernels' fit: empty bins at their floors, then below them, then with every run."""
MOST_KERNEL_RUNS = 600
"""Kernels are learned from at most this many runs, then conditioned on all."""


@dataclass(frozen=True)
class GaussianProcess(Emulator):
    """For group g and its bins b = edges[g]:edges[g + 1], with the functions of `gp_kernel`,

    z(u) = warp(u, bends[g]) @ matrices[g]
    latent = covariance(z(u), z(unit), trends[g]) @ weights[:, b]
    log10 y = max(floor, observed + expand(min(latent, ceiling), COMPRESSION))
    """

    unit: Array
    edges: Array
    bends: Array
    matrices: Array
    trends: Array
    weights: Array
    observed: Array
    floor: Array
    ceiling: Array
    noise: Array
    error_model: Array
    correlation: Array

    @property
    def own_correlation(self) -> Array:
        return self.correlation

    @property
    def noise_correlation(self) -> Array:
        return self.correlation

    def mean(self, unit: Array) -> Array:
        """log10 y, of shape (n, bins), at points (n, parameters) of the unit cube."""
        return self._log_y(self._latent(unit, with_variance=False)[0])

    def split(self, unit: Array) -> tuple[Array, Array, Array]:
        latent, variance = self._latent(unit, with_variance=True)
        error = latent_error(self.error_model, error_terms(latent, variance))
        middle = np.minimum(latent, self.ceiling)
        mean = self._log_y(middle)
        high = self.observed + expand(middle + error, COMPRESSION)
        low = self._log_y(middle - error)
        sigma = np.maximum((high - low) / 2, SMALLEST_ERROR)
        share = np.repeat(self.noise.min(axis=1), np.diff(self.edges)) / variance
        return mean, sigma * np.sqrt(1 - share), sigma * np.sqrt(share)

    def error_fields(self, unit: Array, count: int, rng: np.random.Generator) -> Array:
        groups = range(len(self.trends))
        points = sum(to_correlation(self._posterior(g, unit, unit)) for g in groups) / len(groups)
        return self.split(unit)[1] * draw_fields(points, self.correlation, count, rng)

    def most_informative(
        self, candidates: Array, targets: Array, count: int, bin_weights: Array, taken: Array
    ) -> Array:
        points = np.vstack([candidates, taken])
        variance = self._latent(targets, with_variance=True)[1]
        importance = np.square(self.predict(targets)[1]) / variance * bin_weights
        beliefs = [
            Belief(
                self._posterior(g, points, points),
                self._posterior(g, points, targets) * np.sqrt(importance[:, a:b].sum(axis=1)),
                self.noise[g].min(),
            )
            for g, (a, b) in enumerate(pairwise(self.edges))
        ]
        return greedy_choice(beliefs, len(candidates), count)

    def _posterior(self, g: int, left: Array, right: Array) -> Array:
        z = [warp(unit, self.bends[g]) @ self.matrices[g] for unit in (left, right)]
        k = [covariance(side, self._features[g], self.trends[g])[0] for side in z]
        result = covariance(z[0], z[1], self.trends[g])[0]
        for block in self._whiteners[g]:
            result -= k[0][:, : len(block)] @ block @ (k[1][:, : len(block)] @ block).T
        return result

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        arrays = {"correlation": np.eye(len(arrays["observed"]))} | arrays
        return cls(**{field.name: np.asarray(arrays[field.name]) for field in fields(cls)})

    def _log_y(self, latent: Array) -> Array:
        return np.maximum(
            self.floor, self.observed + expand(np.minimum(latent, self.ceiling), COMPRESSION)
        )

    @cached_property
    def _features(self) -> Array:
        return warp(self.unit, self.bends[:, None]) @ self.matrices

    @cached_property
    def _whiteners(self) -> list[list[Array]]:
        """Each group's inverse Cholesky factor, as blocks of columns without their zero rows."""
        ends = np.linspace(0, len(self.unit), 2 + len(self.unit) // 80).astype(int)
        whiteners = []
        for z, trend, noise in zip(self._features, self.trends, self.noise, strict=True):
            factor = np.linalg.cholesky(covariance(z, z, trend)[0] + np.diag(noise))
            inverse = np.linalg.inv(factor).T
            whiteners.append([inverse[:b, a:b].copy() for a, b in pairwise(ends)])
        return whiteners

    def _latent(self, unit: Array, *, with_variance: bool) -> tuple[Array, Array]:
        latent, variance = np.empty((2, len(unit), len(self.observed)))
        for g, (first, last) in enumerate(pairwise(self.edges)):
            features = warp(unit, self.bends[g]) @ self.matrices[g]
            for start in range(0, len(unit), CHUNK):
                rows = slice(start, start + CHUNK)
                k, _ = covariance(features[rows], self._features[g], self.trends[g])
                latent[rows, first:last] = k @ self.weights[:, first:last]
                if with_variance:
                    variance[rows, first:last] = self._variance(g, features[rows], k)
        return latent, variance

    def _variance(self, g: int, features: Array, k: Array) -> Array:
        variance = prior_variance(features, self.trends[g])
        for block in self._whiteners[g]:
            white = k[:, : len(block)] @ block
            variance -= np.vecdot(white, white)[:, None]
        return np.abs(variance) + self.noise[g].min()


def fit_gaussian_process(
    data: Evaluations, space: Space, objective: Objective, *, seed: int
) -> GaussianProcess:
    """Fit to all of `data`. Of the objective, only the observations, floors and slices are used."""
    from galcal.methods.emulator.gp_likelihood import KernelFit
    from galcal.methods.emulator.gp_training import TrainingSet, condition

    training = TrainingSet.from_runs(data, space, objective, COMPRESSION)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(data.unit))[:MOST_KERNEL_RUNS]
    directions = min(4, len(rows) // (10 * len(space)))
    # Leave-one-out errors flatter kernels that were fitted to the same runs. A fifth of the runs
    # joins late, and how much their errors then fall measures that.
    late, early = np.split(rows, [len(rows) // 5])
    fit = KernelFit(training.take(early), directions)
    deviates = fit.improve(0.3 * rng.normal(size=fit.shape), fit.training.latent, STEPS[0])
    deviates = fit.improve(
        deviates, condition(fit.kernels(deviates), fit.training).latent, STEPS[1]
    )
    before = condition(fit.kernels(deviates), training)
    fit = KernelFit(training.take(rows), directions)
    fitted = condition(fit.kernels(fit.improve(deviates, before.latent[rows], STEPS[2])), training)

    noise = fitted.noise[training.group_of_bin].T
    variance = np.abs(fitted.left_out_variance - noise) + noise.min(axis=0)
    terms = error_terms(fitted.left_out, variance)
    errors, unflattered = (np.abs(model.left_out - training.latent) for model in (fitted, before))
    informative = ~training.empty | (fitted.left_out > training.latent)
    error_model = fit_error_model(terms, errors, informative, late, unflattered[late])
    scores = (fitted.left_out - training.latent) / latent_error(error_model, terms)
    near = nearness(np.abs(training.latent).mean(axis=1))
    return GaussianProcess(
        unit=data.unit,
        edges=training.edges,
        bends=fitted.kernels.bends,
        matrices=fitted.kernels.matrices,
        trends=fitted.kernels.trends,
        weights=fitted.weights,
        observed=objective.observed,
        floor=objective.floor,
        ceiling=np.maximum(training.latent.max(axis=0), 0) + 0.3,
        noise=fitted.noise,
        error_model=error_model,
        correlation=bin_correlation(np.where(informative, scores, np.nan), near),
    )
