"""Runs as the Gaussian processes see them, and kernels conditioned on those runs."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import nnls

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import (
    compress,
    covariance,
    expand_slope,
    prior_variance,
    warp,
)
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective
from galcal.problem.space import Space

GROUP_BINS = 7
"""About this many adjacent bins share a kernel, unless that makes over MOST_GROUPS."""
MOST_GROUPS = 12
JITTER = 1e-8


@dataclass(frozen=True)
class TrainingSet:
    unit: Array
    latent: Array
    """(runs, bins)."""
    empty: Array
    """Where `latent` is only an upper limit."""
    edges: Array
    """Group g holds the bins edges[g]:edges[g + 1]."""
    noise_shapes: Array
    """(groups, runs, 3). A run's noise variance is a fitted mixture of a constant, its shot
    noise, and a term that lets runs far from the observations be fitted loosely."""
    usual_bends: Array
    compression: float

    @classmethod
    def from_runs(
        cls, data: Evaluations, space: Space, objective: Objective, compression: float
    ) -> Self:
        latent = compress(np.maximum(data.log_y, objective.floor) - objective.observed, compression)
        edges = group_edges(objective)
        shot = np.minimum(data.noise, 0.5) / expand_slope(latent, compression)
        shapes = np.stack([np.ones_like(latent), (shot / 0.05) ** 2, latent**4], axis=-1)
        shapes = np.stack([shapes[:, a:b].mean(axis=1) for a, b in pairwise(edges)])
        empty = data.log_y <= objective.floor
        return cls(data.unit, latent, empty, edges, shapes, usual_bends(space), compression)

    @property
    def groups(self) -> list[slice]:
        return [slice(a, b) for a, b in pairwise(self.edges)]

    @property
    def group_of_bin(self) -> Array:
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            unit=self.unit[rows],
            latent=self.latent[rows],
            empty=self.empty[rows],
            noise_shapes=self.noise_shapes[:, rows],
        )


def group_edges(objective: Objective) -> Array:
    """Split each data set into stretches of adjacent bins."""
    size = max(GROUP_BINS, len(objective.observed) / MOST_GROUPS)
    edges = [0]
    for bins in objective.slices.values():
        count = max(1, round((bins.stop - bins.start) / size))
        edges.extend(np.linspace(bins.start, bins.stop, count + 1)[1:].round().astype(int))
    return np.array(edges)


def usual_bends(space: Space) -> Array:
    """A positive parameter with a wide range tends to act through its logarithm."""
    scale_like = (space.low >= 0) & ~space.log
    span = space.high - space.low
    return np.where(scale_like, 0.5 * span / (np.abs(space.low) + 0.03 * span), 0.1)


@dataclass(frozen=True)
class Kernels:
    """Hyperparameters, with a first axis over groups."""

    bends: Array
    matrices: Array
    """(groups, parameters, features)."""
    trends: Array
    noise_levels: Array

    def features(self, unit: Array) -> Array:
        """(groups, points, features)."""
        return warp(unit, self.bends[:, None]) @ self.matrices

    def noise(self, training: TrainingSet, features: Array) -> Array:
        """Variances (groups, runs), never so small that the covariance is singular."""
        largest = prior_variance(features, self.trends[:, None, None]).max(axis=1)
        return np.matvec(training.noise_shapes, self.noise_levels) + JITTER * largest


@dataclass(frozen=True)
class Conditioned:
    kernels: Kernels
    features: Array
    noise: Array
    precisions: Array
    """Inverse covariances: (groups, runs, runs)."""
    latent: Array
    """The training values, with upper limits lowered to their most probable values."""
    weights: Array
    """The mean is k(z, features) @ weights: (runs, bins)."""
    left_out_variance: Array
    """The kernel's variance of each value given all other runs, noise included: (runs, bins)."""

    @property
    def left_out(self) -> Array:
        """The prediction of each value from all other runs."""
        return self.latent - self.weights * self.left_out_variance


def condition(kernels: Kernels, training: TrainingSet) -> Conditioned:
    features = kernels.features(training.unit)
    noise = kernels.noise(training, features)
    latent, weights = training.latent.copy(), np.empty_like(training.latent)
    precisions = np.empty((len(features), len(latent), len(latent)))
    for g, bins in enumerate(training.groups):
        matrix, _ = covariance(features[g], features[g], kernels.trends[g])
        precisions[g], _ = invert(matrix, noise[g])
        for b in range(bins.start, bins.stop):
            empty = np.flatnonzero(training.empty[:, b])
            if 0 < len(empty) < len(latent):
                latent[empty, b] -= depths_below_limits(precisions[g], latent[:, b], empty)
        weights[:, bins] = precisions[g] @ latent[:, bins]
    variance = 1 / np.diagonal(precisions, axis1=1, axis2=2)[training.group_of_bin].T
    return Conditioned(kernels, features, noise, precisions, latent, weights, variance)


def depths_below_limits(precision: Array, values: Array, limits: Array) -> Array:
    """The non-negative amounts to take from values[limits] that make `values` most probable."""
    factor = np.linalg.cholesky(precision[np.ix_(limits, limits)])
    target, _ = lapack.dtrtrs(factor, precision[limits] @ values, lower=True)
    return nnls(factor.T, target, maxiter=30 * len(limits))[0]


def invert(matrix: Array, noise: Array) -> tuple[Array, float]:
    """The inverse and log determinant of matrix + diag(noise). `matrix` is overwritten."""
    matrix.flat[:: len(matrix) + 1] += noise
    factor, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    log_det = 2 * np.log(factor.diagonal()).sum()
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = lower + lower.T
    inverse.flat[:: len(matrix) + 1] /= 2
    return inverse, log_det
