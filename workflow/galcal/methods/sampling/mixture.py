"""A mixture of Student-t densities: a sketch of the posterior from which to propose moves."""

import math
from typing import Self

import numpy as np

from galcal.arrays import Array

FREEDOM = 8.0
"""Tails this heavy cover what a discrepancy of unknown size adds to a posterior's."""
INFLATION = 1.15
"""Covariances gain this share, over sqrt(dimensions): chains stick where proposals are thin."""
EVEN_SHARE = 0.1
"""The part of the weight that is spread evenly, so that light modes are still proposed."""


class Mixture:
    def __init__(self, weights: Array, means: Array, covariances: Array) -> None:
        self.weights, self.means, self.covariances = weights, means, covariances
        self.roots = np.linalg.cholesky(covariances)
        inverses = np.linalg.inv(self.roots)
        self._whiten = inverses.reshape(-1, means.shape[1]).T.copy()
        self._shift = np.matvec(inverses, means).ravel()
        self._log_height = np.log(weights) - np.log(np.einsum("kii->ki", self.roots)).sum(axis=1)

    @classmethod
    def fit(cls, points: Array, shares: Array, iterations: int) -> Self:
        """Expectation-maximisation, from each component's `shares` (n, components) of the points.

        A row's sum is its point's weight. Components that hold nothing are dropped.
        """
        weights = shares.sum(axis=1, keepdims=True)
        mixture = cls(*_moments(points, shares))
        for _ in range(iterations - 1):
            mixture = cls(*_moments(points, weights * mixture.locate(points)[1]))
        return mixture

    def locate(self, points: Array) -> tuple[Array, Array, Array]:
        """For points (n, d): the log density up to a constant (n,), and each component's share
        of it and squared Mahalanobis distance (n, components).
        """
        white = points @ self._whiten
        white -= self._shift
        white = white.reshape(len(points), *self.means.shape)
        distances = np.einsum("nkd,nkd->nk", white, white)
        logs = self._log_height - (FREEDOM + points.shape[1]) / 2 * np.log1p(distances / FREEDOM)
        top = logs.max(axis=1, keepdims=True)
        shares = np.exp(logs - top)
        total = shares.sum(axis=1, keepdims=True)
        return (top + np.log(total))[:, 0], shares / total, distances

    def log_density(self, points: Array) -> Array:
        """Normalised."""
        half = points.shape[1] / 2
        ratio = math.lgamma(FREEDOM / 2 + half) - math.lgamma(FREEDOM / 2)
        return self.locate(points)[0] + ratio - half * np.log(FREEDOM * np.pi)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        chosen = np.searchsorted(self.weights.cumsum()[:-1], rng.random(count))
        scale = np.sqrt(FREEDOM / rng.chisquare(FREEDOM, count))
        return self.means[chosen] + self._noise(chosen, scale, rng)

    def nudge(self, points: Array, stride: Array, rng: np.random.Generator) -> Array:
        """Preconditioned Crank-Nicolson steps, each within a component that holds the point.

        They are reversible with respect to the mixture. A stride of 1 forgets the point.
        """
        count, dimensions = points.shape
        _, shares, distances = self.locate(points)
        chosen = (shares.cumsum(axis=1)[:, :-1] < rng.random((count, 1))).sum(axis=1)
        distance = distances[np.arange(count), chosen]
        scale = stride * np.sqrt((FREEDOM + distance) / rng.chisquare(FREEDOM + dimensions, count))
        centre = self.means[chosen]
        kept = np.sqrt(1 - stride**2)[:, None] * (points - centre)
        return centre + kept + self._noise(chosen, scale, rng)

    def with_component(self, point: Array) -> "Mixture":
        """Add a component at `point`, of the shape of the one that best covers it now."""
        nearest = self.locate(point[None])[1].argmax()
        count = len(self.weights)
        return Mixture(
            np.append(self.weights * count, 1) / (count + 1),
            np.vstack([self.means, point]),
            np.concatenate([self.covariances, self.covariances[[nearest]]]),
        )

    def _noise(self, chosen: Array, scale: Array, rng: np.random.Generator) -> Array:
        normal = rng.standard_normal((len(chosen), self.means.shape[1]))
        return np.matvec(self.roots[chosen], scale[:, None] * normal)


def _moments(points: Array, shares: Array) -> tuple[Array, Array, Array]:
    dimensions = points.shape[1]
    shares = shares.T[shares.sum(axis=0) >= 0.5]
    counts = shares.sum(axis=1)
    means = shares @ points / counts[:, None]
    scatter = np.empty((len(counts), dimensions, dimensions))
    for index, share in enumerate(shares):
        near = share > 1e-3
        offsets = points[near] - means[index]
        scatter[index] = (offsets.T * share[near]) @ offsets
    # Some points' worth of the pooled shape keeps small components from collapsing.
    pooled = scatter.sum(axis=0) / counts.sum() + 1e-12 * np.eye(dimensions)
    prior = 3 * dimensions
    covariances = (scatter + prior * pooled) / (counts + prior)[:, None, None]
    covariances *= 1 + INFLATION / np.sqrt(dimensions)
    return (1 - EVEN_SHARE) * counts / counts.sum() + EVEN_SHARE / len(counts), means, covariances
