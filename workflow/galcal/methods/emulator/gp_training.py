"""Runs as the Gaussian processes see them, and kernels conditioned on those runs."""

from collections.abc import Sequence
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
from galcal.methods.emulator.gp_runs import Sample

GROUP_BINS = 7
"""About this many adjacent bins share a kernel: the two ends of a curve have different causes."""
MOST_GROUPS = 12
"""Groups of GROUP_BINS grow so that there are about this many at most, which bounds the cost."""
JITTER = 1e-8
"""The least noise, as a share of the prior variance, which keeps a covariance invertible."""
USUAL_SHOT, LARGEST_SHOT = 0.05, 0.5
"""In dex. The first is the unit of shot noise; beyond the second a bin is all but empty."""
FAR = 2
"""The place among the noise shapes of the one that is misfit rather than noise."""
LEAST_POWER = 1e-4
"""Keeps a bin that never varies from being infinitely likely."""
NNLS_ROUNDS = 30
"""For each unknown. SciPy's three do not always suffice for a nearly singular matrix."""


@dataclass(frozen=True)
class TrainingSet:
    unit: Array
    latent: Array
    """compress(log10 y - centre, compression): (runs, bins)."""
    empty: Array
    """Where `latent` is only an upper limit."""
    edges: Array
    """Group g holds the bins edges[g]:edges[g + 1]."""
    noise_shapes: Array
    """(groups, runs, shapes). A run's noise variance is a fitted mixture of a constant, its shot
    noise, a term that lets runs far from the observations be fitted loosely, and, if there are
    cheap runs, a constant for each fidelity."""
    usual_bends: Array
    centre: Array
    compression: float

    @classmethod
    def of(
        cls, sample: Sample, centre: Array, compression: float, group_bins: int = GROUP_BINS
    ) -> Self:
        latent = compress(sample.log_y - centre, compression)
        edges = group_edges(sample.datasets, group_bins)
        shot = np.minimum(sample.shot, LARGEST_SHOT) / expand_slope(latent, compression)
        far = compress(sample.log_y - sample.reference, compression)
        terms = [np.ones_like(latent), (shot / USUAL_SHOT) ** 2, far**4]
        if sample.cheap.any():
            terms += [terms[0] * kind[:, None] for kind in (sample.cheap, ~sample.cheap)]
        shapes = np.stack(terms, axis=-1)
        shapes = np.stack([shapes[:, a:b].mean(axis=1) for a, b in pairwise(edges)])
        bends = sample.usual_bends
        return cls(sample.unit, latent, sample.empty, edges, shapes, bends, centre, compression)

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


def group_edges(datasets: Sequence[slice], group_bins: int) -> Array:
    """Split each data set into stretches of adjacent bins."""
    size = max(group_bins, group_bins / GROUP_BINS * datasets[-1].stop / MOST_GROUPS)
    edges = [0]
    for bins in datasets:
        count = max(1, round((bins.stop - bins.start) / size))
        edges.extend(np.linspace(bins.start, bins.stop, count + 1)[1:].round().astype(int))
    return np.array(edges)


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

    def scatter(self, training: TrainingSet) -> Array:
        """The part of `noise` that is the model's own scatter."""
        levels = np.where(np.arange(self.noise_levels.shape[1]) == FAR, 0, self.noise_levels)
        return np.matvec(training.noise_shapes, levels) + JITTER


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

    @property
    def amplitudes(self) -> Array:
        """The most likely variance of each bin, in units of its kernel."""
        return ((self.weights * self.latent).sum(axis=0) + LEAST_POWER) / len(self.latent)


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
    return nnls(factor.T, target, maxiter=NNLS_ROUNDS * len(limits))[0]


def invert(matrix: Array, noise: Array) -> tuple[Array, float]:
    """The inverse and log determinant of matrix + diag(noise). `matrix` is overwritten."""
    matrix.flat[:: len(matrix) + 1] += noise
    factor, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    log_det = 2 * np.log(factor.diagonal()).sum()
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = lower + lower.T
    inverse.flat[:: len(matrix) + 1] /= 2
    return inverse, log_det
