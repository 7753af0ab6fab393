"""Expected improvement of the objective, through Gaussian processes of its bins."""

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import (
    covariance,
    expand,
    expand_slope,
    prior_variance,
    warp_slope,
)
from galcal.methods.emulator.gp_training import Conditioned, TrainingSet
from galcal.methods.emulator.residuals import nearness
from galcal.problem.objective import Objective

DRAWS = 32
"""Of whole curves, in opposite pairs. They are fixed, so few suffice to rank points."""
SOFTNESS, ROUNDING = 0.02, 0.05
"""Widths of the smoothed max(gain, 0) and |residual|, as fractions of the best objective."""
LARGEST_LATENT = 4.0
"""Over 20 dex from the runs: a wilder draw would only overflow."""


class CompositeImprovement:
    """A Monte Carlo estimate with fixed draws, smoothed so that its logarithm has a gradient."""

    def __init__(
        self,
        model: Conditioned,
        training: TrainingSet,
        objective: Objective,
        scores: Array,
        rng: np.random.Generator,
    ) -> None:
        self.objective, self.kernels = objective, model.kernels
        self.trends = model.kernels.trends[:, None, None]
        self.features, self.precisions = model.features, model.precisions
        self.noise = model.noise.min(axis=1)
        sizes = np.diff(training.edges)
        self.edges, self.compression = training.edges, training.compression
        self.centre = training.centre
        # Bin b is column place[b] of group[b], so that all groups multiply in one call.
        self.group = training.group_of_bin
        self.place = np.arange(len(self.group)) - training.edges[self.group]
        self.weights = np.zeros((len(sizes), len(scores), sizes.max()))
        self.weights[self.group, :, self.place] = model.weights.T
        # Mixtures of the good runs' leave-one-out errors have the local size and correlation.
        errors = model.weights * np.sqrt(model.left_out_variance)
        errors *= np.sqrt(nearness(scores))[:, None]
        half = rng.normal(size=(DRAWS // 2, len(scores))) @ errors
        half *= np.sqrt(np.square(errors).sum(axis=0) / (np.square(half).mean(axis=0) + 1e-30))
        self.draws = np.vstack([half, -half])[:, None]
        self.misses = np.abs(objective.residuals(self._log_y(training.latent)))
        """Of each run, and then of each believed point: (points, bins)."""
        self.bin_weights = objective.bin_weights
        """Set these to improve another weighting of the bins than the objective's."""

    @property
    def best(self) -> float:
        return float((self.misses @ self.bin_weights).min())

    def expected_curves(self, unit: Array) -> Array:
        k, _ = covariance(self.kernels.features(unit), self.features, self.trends)
        latent = np.minimum((k @ self.weights)[self.group, :, self.place].T, LARGEST_LATENT)
        return self._log_y(latent)

    def _log_y(self, latent: Array) -> Array:
        return self.centre + expand(latent, self.compression)

    def believe(self, point: Array) -> None:
        """Suppose that a pending point has returned its predicted mean."""
        residuals = self.objective.residuals(self.expected_curves(point[None]))
        self.misses = np.vstack([self.misses, np.abs(residuals)])
        z = self.kernels.features(point[None])
        k, _ = covariance(z, self.features, self.trends)
        solved = k @ self.precisions
        variance = prior_variance(z, self.trends) - np.vecdot(k, solved)[..., None]
        variance = np.abs(variance) + self.noise[:, None, None]
        row = np.concatenate([solved, -np.ones_like(variance)], axis=2)
        self.precisions = np.pad(self.precisions, [(0, 0), (0, 1), (0, 1)])
        self.precisions += np.swapaxes(row, 1, 2) * (row / variance)
        self.features = np.concatenate([self.features, z], axis=1)
        self.weights = np.pad(self.weights, [(0, 0), (0, 1), (0, 0)])

    def __call__(self, unit: Array) -> tuple[Array, Array]:
        """The log expected improvement at points (m, parameters), and its gradient."""
        objective, best = self.objective, self.best
        z = self.kernels.features(unit)
        k, decay = covariance(z, self.features, self.trends)
        solved = k @ self.precisions
        variance = prior_variance(z, self.trends)[..., 0] - np.vecdot(k, solved)
        spread = np.sqrt(np.maximum(variance, 1e-12))
        mean = (k @ self.weights)[self.group, :, self.place].T
        latent = np.clip(mean + spread[self.group].T * self.draws, -LARGEST_LATENT, LARGEST_LATENT)
        log_y = self._log_y(latent)
        residuals = objective.residuals(log_y)
        softness = SOFTNESS * best + 1e-12
        distance = np.sqrt(residuals**2 + (ROUNDING * best) ** 2 + 1e-24)
        gain = (best - distance @ self.bin_weights) / softness
        # A smooth max(gain, 0) whose tail falls slowly enough to be followed from afar.
        root = np.sqrt(gain**2 + 4)
        improvement = np.where(gain > 0, (root + gain) / 2, 2 / (root + np.abs(gain)))
        total = improvement.sum(axis=0)

        # The chain rule backwards: each by_x is the derivative by x.
        by_score = -improvement / root / total / softness
        by_latent = by_score[..., None] * self.bin_weights * residuals / distance
        by_latent *= (
            objective.slopes(log_y)
            * expand_slope(latent, self.compression)
            * (log_y > objective.floor)
        )
        by_mean = np.zeros((*spread.shape, self.weights.shape[2]))
        by_mean[self.group, :, self.place] = by_latent.sum(axis=0).T
        by_spread = np.add.reduceat((by_latent * self.draws).sum(axis=0).T, self.edges[:-1])
        by_variance = (by_spread / spread * (variance > 1e-12))[..., None]
        by_k = by_mean @ np.swapaxes(self.weights, 1, 2) - by_variance * solved
        decay *= by_k
        by_z = (decay + self.trends * by_k) @ self.features
        by_z += (self.trends * by_variance - decay.sum(axis=2, keepdims=True)) * z
        by_warped = by_z @ np.swapaxes(self.kernels.matrices, 1, 2)
        gradient = (by_warped * warp_slope(unit, self.kernels.bends[:, None])).sum(axis=0)
        return np.log(total * softness / len(self.draws)), gradient
