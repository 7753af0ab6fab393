"""Fitting the kernels of all groups of bins at once, by their most probable hyperparameters."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize, nnls

from galcal.arrays import Array
from galcal.emulator.gp_kernel import compress, covariance, expand_slope, warp
from galcal.statistics.evaluations import Evaluations
from galcal.statistics.objective import Objective
from galcal.study.space import Space

T = dict(
    bins=5,
    groups=12,
    temper=0.5,
    rel=-1.0,
    rel_shared=0.7,
    rel_own=0.7,
    bend_sd=1.0,
    bend_own=0.3,
    trend=-1.0,
    rank=2,
    mix=0.15,
    noise=-7.0,
    far=-7.0,
    bendf=0.5,
    impute=1,
    rel_all=1.0,
)
JITTER = 1e-8


@dataclass(frozen=True)
class TrainingSet:
    """Runs as the Gaussian processes see them."""

    unit: Array
    latent: Array
    """(runs, bins)."""
    empty: Array
    """Where `latent` is only an upper limit."""
    edges: Array
    """Group g holds the bins edges[g]:edges[g + 1]."""
    noise_shapes: Array
    """(groups, runs, 3): a run's noise variance is a fitted mixture of these."""
    usual_bends: Array

    @classmethod
    def from_runs(cls, data: Evaluations, space: Space, objective: Objective) -> Self:
        latent = compress(np.maximum(data.log_y, objective.floor) - objective.observed)
        edges = group_edges(objective)
        shot = np.minimum(data.noise, 0.5) / expand_slope(latent)
        shapes = np.stack([np.ones_like(latent), (shot / 0.1) ** 2, latent**4 / 4], axis=-1)
        shapes = np.stack([shapes[:, a:b].mean(axis=1) for a, b in pairwise(edges)])
        empty = data.log_y <= objective.floor
        return cls(data.unit, latent, empty, edges, shapes, usual_bends(space))

    @property
    def groups(self) -> list[slice]:
        return [slice(a, b) for a, b in pairwise(self.edges)]


def group_edges(objective: Objective) -> Array:
    """Split each data set into stretches of adjacent bins, each of which shares a kernel."""
    size = max(T["bins"], len(objective.observed) / T["groups"])
    edges = [0]
    for bins in objective.slices.values():
        count = max(1, round((bins.stop - bins.start) / size))
        edges.extend(np.linspace(bins.start, bins.stop, count + 1)[1:].round().astype(int))
    return np.array(edges)


def usual_bends(space: Space) -> Array:
    """A positive parameter with a wide range tends to act through its logarithm."""
    scale_like = (space.low >= 0) & ~space.log
    span = space.high - space.low
    return np.where(scale_like, T["bendf"] * span / (np.abs(space.low) + 0.03 * span), 0.1)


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


class KernelFit:
    """The posterior of the hyperparameters, as a function of standard normal `deviates`.

    Each group's value is a shared one plus its own offset, so that groups learn from each other.
    """

    def __init__(self, training: TrainingSet, rank: int = 0) -> None:
        self.training = training
        self.rank = rank
        d = self.dimensions = training.unit.shape[1]
        # Columns: log bends, log inverse length scales, log trend, log noise levels, directions.
        counts = [d, d, 1, 3, d * rank]
        self.splits = np.cumsum(counts)[:-1]
        self.centre = np.repeat(
            [0, T["rel"] - 0.5 * np.log(d / 13), T["trend"], T["noise"], 0], counts
        )
        self.centre[:d] = np.log(training.usual_bends)
        self.centre[2 * d + 3] = T["far"]
        self.shared_width = np.repeat([T["bend_sd"], T["rel_shared"], 1.0, 2.0, 0], counts)
        self.own_width = np.repeat([T["bend_own"], T["rel_own"], 0.5, 1.0, T["mix"]], counts)
        self.shape = (len(training.edges), len(self.centre))

    def kernels(self, deviates: Array) -> Kernels:
        values = self.centre + self.shared_width * deviates[0] + self.own_width * deviates[1:]
        bends, relevance, trend, noise, directions = np.split(values, self.splits, axis=1)
        diagonal = np.exp(relevance)[:, None] * np.eye(self.dimensions)
        directions = directions.reshape(len(values), self.dimensions, self.rank)
        matrices = np.concatenate([diagonal, directions], axis=2)
        return Kernels(np.exp(bends), matrices, np.exp(trend[:, 0]), np.exp(noise))

    def improve(self, deviates: Array, latent: Array, steps: int) -> Array:
        """Take up to `steps` quasi-Newton steps."""
        result = minimize(
            self.loss,
            deviates.ravel(),
            args=(latent,),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-6, 6)] * deviates.size,
            options={"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-6, "maxcor": 20},
        )
        return result.x.reshape(self.shape)

    def loss(self, flat: Array, latent: Array) -> tuple[float, Array]:
        """Minus the log posterior and its gradient. Each bin's amplitude is profiled out."""
        training, d = self.training, self.dimensions
        deviates = flat.reshape(self.shape)
        kernels = self.kernels(deviates)
        bends = kernels.bends[:, None]
        warped = warp(training.unit, bends)
        features = warped @ kernels.matrices
        runs = len(latent)
        total = 0.5 * flat @ flat
        by_features = np.empty_like(features)
        by_values = np.empty((len(features), self.shape[1]))
        for g, bins in enumerate(training.groups):
            z, trend, y = features[g], kernels.trends[g], latent[:, bins]
            matrix, decay = covariance(z, z, trend)
            precision, log_det = invert(matrix, training.noise_shapes[g] @ kernels.noise_levels[g])
            weights = precision @ y
            power = (weights * y).sum(axis=0) + 1e-4
            # Adjacent bins are correlated, so they count as fewer independent ones.
            worth = y.shape[1] ** T["temper"]
            total += 0.5 * worth * (runs * np.log(power).mean() + log_det)
            # Twice the derivative of the loss by the covariance matrix, over `worth`.
            pull = precision
            pull -= (weights * (runs / y.shape[1] / power)) @ weights.T
            pulled = pull @ z
            by_values[g, 2 * d] = 0.5 * worth * trend * (pulled * z).sum()
            by_noise = np.diagonal(pull) @ training.noise_shapes[g]
            by_values[g, 2 * d + 1 : 2 * d + 4] = 0.5 * worth * by_noise * kernels.noise_levels[g]
            pull *= decay
            by_features[g] = worth * (trend * pulled + pull @ z - pull.sum(axis=1)[:, None] * z)
        by_matrices = np.swapaxes(warped, 1, 2) @ by_features
        stretched = bends * training.unit
        by_bend = (stretched / (1 + stretched) - (warped + 0.5) * bends / (1 + bends)) / np.log1p(
            bends
        )
        by_values[:, :d] = (by_features @ np.swapaxes(kernels.matrices, 1, 2) * by_bend).sum(axis=1)
        by_values[:, d : 2 * d] = np.diagonal(by_matrices * kernels.matrices, axis1=1, axis2=2)
        by_values[:, 2 * d + 4 :] = by_matrices[:, :, d:].reshape(len(features), -1)
        gradient = np.vstack(
            [self.shared_width * by_values.sum(axis=0), self.own_width * by_values]
        )
        return total, flat + gradient.ravel()


def invert(matrix: Array, noise: Array) -> tuple[Array, float]:
    """The inverse and log determinant of matrix + diag(noise). `matrix` is overwritten."""
    matrix.flat[:: len(matrix) + 1] += noise + JITTER * matrix.diagonal().max()
    factor, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    log_det = 2 * np.log(factor.diagonal()).sum()
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = lower + lower.T
    inverse.flat[:: len(matrix) + 1] /= 2
    return inverse, log_det


@dataclass(frozen=True)
class Conditioned:
    """Kernels joined to their runs."""

    kernels: Kernels
    features: Array
    noise: Array
    """(groups, runs)."""
    precisions: Array
    """Inverse covariances: (groups, runs, runs)."""
    latent: Array
    """The training values, with upper limits lowered to their most probable values."""
    weights: Array
    """The mean is k(z, features) @ weights: (runs, bins)."""


def condition(kernels: Kernels, training: TrainingSet) -> Conditioned:
    features = kernels.features(training.unit)
    noise = np.einsum("gnk,gk->gn", training.noise_shapes, kernels.noise_levels)
    latent, weights = training.latent.copy(), np.empty_like(training.latent)
    precisions = np.empty((len(features), len(latent), len(latent)))
    for g, bins in enumerate(training.groups):
        matrix, _ = covariance(features[g], features[g], kernels.trends[g])
        precision = precisions[g] = invert(matrix, noise[g])[0]
        for b in range(bins.start, bins.stop):
            empty = np.flatnonzero(training.empty[:, b])
            if T["impute"] and 0 < len(empty) < len(latent):
                factor = np.linalg.cholesky(precision[np.ix_(empty, empty)])
                target, _ = lapack.dtrtrs(factor, precision[empty] @ latent[:, b], lower=True)
                latent[empty, b] -= nnls(factor.T, target, maxiter=30 * len(empty))[0]
        weights[:, bins] = precision @ latent[:, bins]
    return Conditioned(kernels, features, noise, precisions, latent, weights)
