"""A Gaussian-process emulator of every bin. Predicting needs only NumPy."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from galcal.arrays import Array
from galcal.emulator.gp_errors import error_terms, fit_error_model, latent_error
from galcal.emulator.gp_kernel import covariance, expand, prior_variance, warp
from galcal.statistics.evaluations import Evaluations
from galcal.statistics.objective import Objective
from galcal.study.space import Space

CHUNK = 128
"""Points predicted at a time, so that the work stays in the processor's cache."""
SMALLEST_ERROR = 1e-4
STEPS = [25, 50]


@dataclass(frozen=True)
class GaussianProcess:
    """For group g and its bins b = edges[g]:edges[g + 1], with the functions of `gp_kernel`,

    z(u) = warp(u, bends[g]) @ matrices[g]
    latent = covariance(z(u), z(unit), trends[g]) @ weights[:, b]
    log10 y = max(floor, observed + expand(min(latent, ceiling)))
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

    def mean(self, unit: Array) -> Array:
        """log10 y, of shape (n, bins), at points (n, parameters) of the unit cube."""
        return self._log_y(self._latent(unit, with_variance=False)[0])

    def predict(self, unit: Array) -> tuple[Array, Array]:
        """The mean, and its expected error in dex against a fresh run, noise included."""
        latent, variance = self._latent(unit, with_variance=True)
        error = latent_error(self.error_model, error_terms(latent, variance))
        middle = np.minimum(latent, self.ceiling)
        mean = self._log_y(middle)
        high = self.observed + expand(middle + error)
        low = self._log_y(middle - error)
        return mean, np.maximum((high - low) / 2, SMALLEST_ERROR)

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        return cls(**{field.name: np.asarray(arrays[field.name]) for field in fields(cls)})

    def _log_y(self, latent: Array) -> Array:
        return np.maximum(self.floor, self.observed + expand(np.minimum(latent, self.ceiling)))

    @cached_property
    def _features(self) -> Array:
        return warp(self.unit, self.bends[:, None]) @ self.matrices

    @cached_property
    def _whiteners(self) -> list[Array]:
        matrices = (
            covariance(z, z, trend)[0] + np.diag(noise)
            for z, trend, noise in zip(self._features, self.trends, self.noise, strict=True)
        )
        return [np.linalg.inv(np.linalg.cholesky(matrix)).T.copy() for matrix in matrices]

    def _latent(self, unit: Array, *, with_variance: bool) -> tuple[Array, Array]:
        latent, variance = np.empty((2, len(unit), len(self.observed)))
        for g, (first, last) in enumerate(pairwise(self.edges)):
            features = warp(unit, self.bends[g]) @ self.matrices[g]
            for start in range(0, len(unit), CHUNK):
                rows = slice(start, start + CHUNK)
                k, _ = covariance(features[rows], self._features[g], self.trends[g])
                latent[rows, first:last] = k @ self.weights[:, first:last]
                if with_variance:
                    white = k @ self._whiteners[g]
                    left = (
                        prior_variance(features[rows], self.trends[g])
                        - np.vecdot(white, white)[:, None]
                    )
                    variance[rows, first:last] = np.abs(left) + self.noise[g].min()
        return latent, variance


def fit_gaussian_process(
    data: Evaluations, space: Space, objective: Objective, *, seed: int
) -> GaussianProcess:
    """Fit to all of `data`. Of the objective, only the observations, floors and slices are used."""
    from galcal.emulator.gp_training import JITTER, KernelFit, T, TrainingSet, condition

    training = TrainingSet.from_runs(data, space, objective)
    fit = KernelFit(training, rank=T["rank"])
    deviates = 0.3 * np.random.default_rng(seed).normal(size=fit.shape)
    latent = training.latent
    for steps in STEPS:
        deviates = fit.improve(deviates, latent, steps)
        fitted = condition(fit.kernels(deviates), training)
        latent = fitted.latent
    sizes = np.diff(training.edges)
    noise = fitted.noise + JITTER * prior_variance(
        fitted.features, fitted.kernels.trends[:, None, None]
    ).max(axis=1)
    total = 1 / np.diagonal(fitted.precisions, axis1=1, axis2=2)
    left_out = latent - fitted.weights * np.repeat(total.T, sizes, axis=1)
    variance = np.abs(total - noise) + noise.min(axis=1, keepdims=True)
    terms = error_terms(left_out, np.repeat(variance.T, sizes, axis=1))
    informative = ~training.empty | (left_out > training.latent)
    return GaussianProcess(
        unit=data.unit,
        edges=training.edges,
        bends=fitted.kernels.bends,
        matrices=fitted.kernels.matrices,
        trends=fitted.kernels.trends,
        weights=fitted.weights,
        observed=objective.observed,
        floor=objective.floor,
        ceiling=np.maximum(training.latent.max(axis=0), 0) + 0.5,
        noise=noise,
        error_model=fit_error_model(terms, np.abs(left_out - training.latent), informative),
    )
