"""A mixture of Student-t densities: a sketch of the posterior from which to propose moves."""

import numpy as np

from galcal.arrays import Array

FREEDOM = 10.0
"""Degrees of freedom. Tails heavier than the target's keep chains from sticking in them."""
ITERATIONS = 12


class Mixture:
    def __init__(self, weights: Array, means: Array, covariances: Array) -> None:
        self.weights, self.means = weights, means
        self.roots = np.linalg.cholesky(covariances)
        inverses = np.linalg.inv(self.roots)
        self._whiten = inverses.reshape(-1, means.shape[1]).T.copy()
        self._shift = np.einsum("kij,kj->ki", inverses, means).ravel()
        self._log_height = np.log(weights) - np.log(np.einsum("kii->ki", self.roots)).sum(axis=1)

    def locate(self, points: Array) -> tuple[Array, Array, Array]:
        """For points (n, d): the log density up to a constant (n,), and each component's share
        of it and squared Mahalanobis distance (n, components).
        """
        white = (points @ self._whiten - self._shift).reshape(len(points), *self.means.shape)
        distances = np.einsum("nkd,nkd->nk", white, white)
        logs = self._log_height - (FREEDOM + points.shape[1]) / 2 * np.log1p(distances / FREEDOM)
        top = logs.max(axis=1, keepdims=True)
        shares = np.exp(logs - top)
        total = shares.sum(axis=1, keepdims=True)
        return (top + np.log(total))[:, 0], shares / total, distances

    def propose(self, points: Array, stride: Array, rng: np.random.Generator) -> Array:
        """Moves that are reversible with respect to the mixture.

        A stride below 1 is a preconditioned Crank-Nicolson step within a component that holds
        the point. A stride of 1 is a fresh draw from the whole mixture.
        """
        count, dimensions = points.shape
        _, shares, distances = self.locate(points)
        fresh = stride >= 1
        shares[fresh] = self.weights
        chosen = (shares.cumsum(axis=1)[:, :-1] < rng.random((count, 1))).sum(axis=1)
        distance = np.where(fresh, 0, distances[np.arange(count), chosen])
        freedom = np.where(fresh, FREEDOM, FREEDOM + dimensions)
        scale = stride * np.sqrt((FREEDOM + distance) / rng.chisquare(freedom))
        noise = np.einsum("nij,nj->ni", self.roots[chosen], rng.standard_normal(points.shape))
        centre = self.means[chosen]
        return centre + np.sqrt(1 - stride**2)[:, None] * (points - centre) + scale[:, None] * noise


def fit_mixture(points: Array, components: int, rng: np.random.Generator) -> Mixture:
    """Expectation-maximisation from k-means++ seeds. Nearly empty components are dropped."""
    dimensions = points.shape[1]
    shares = np.eye(components)[_seed_clusters(points, components, rng)]
    pull = np.ones_like(shares)
    for _ in range(ITERATIONS):
        counts = shares.sum(axis=0)
        alive = counts >= min(3, counts.max())
        counts, weighted = counts[alive], (shares * pull)[:, alive].T
        means = weighted @ points / weighted.sum(axis=1, keepdims=True)
        scatter = np.array(
            [((points - m).T * w) @ (points - m) for m, w in zip(means, weighted, strict=True)]
        )
        # A few points' worth of the pooled shape keeps small components from collapsing.
        pooled = scatter.sum(axis=0) / counts.sum() + 1e-12 * np.eye(dimensions)
        prior = dimensions + 2
        covariances = (scatter + prior * pooled) / (counts + prior)[:, None, None]
        weights = 0.9 * counts / counts.sum() + 0.1 / len(counts)
        mixture = Mixture(weights, means, covariances)
        _, shares, distances = mixture.locate(points)
        pull = (FREEDOM + dimensions) / (FREEDOM + distances)
    return mixture


def _seed_clusters(points: Array, clusters: int, rng: np.random.Generator) -> Array:
    scaled = points / (points.std(axis=0) + 1e-12)
    nearest, labels = np.full(len(points), 1e12), np.zeros(len(points), dtype=int)
    for cluster in range(clusters):
        seed = scaled[rng.choice(len(points), p=nearest / nearest.sum())]
        distance = ((scaled - seed) ** 2).sum(axis=1) + 1e-12
        labels[distance < nearest] = cluster
        nearest = np.minimum(nearest, distance)
    return labels
