"""Fitting the kernels of all groups of bins at once, by their most probable hyperparameters."""

import numpy as np
from scipy.optimize import minimize

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import covariance, warp
from galcal.methods.emulator.gp_training import Kernels, TrainingSet, invert

MOST_DEVIATIONS = 6


class KernelFit:
    """The posterior of the hyperparameters, as a function of standard normal `deviates`.

    Row 0 of the deviates is shared and row g + 1 is group g's own, so groups learn from each
    other. The features are the warped parameters over their length scales, and `directions`
    free combinations of them, which follow degeneracies.
    """

    def __init__(self, training: TrainingSet, directions: int = 0) -> None:
        self.training, self.directions = training, directions
        d = self.dimensions = training.unit.shape[1]
        priors = [  # How many, their centre, the shared width and each group's own width.
            (d, 0.0, 1.0, 0.3),  # log bends
            (d, np.log(1.3 / np.sqrt(d)), 0.7, 0.7),  # log inverse length scales
            (1, -1.0, 1.0, 0.5),  # log trend
            (3, -7.0, 2.0, 1.0),  # log noise levels
            (d * directions, 0.0, 0.0, 0.25),
        ]
        counts, *columns = zip(*priors, strict=True)
        self.centre, self.shared_width, self.own_width = np.repeat(columns, counts, axis=1)
        self.centre[:d] = np.log(training.usual_bends)
        self.splits = np.cumsum(counts)[:-1]
        self.shape = (len(training.edges), len(self.centre))

    def kernels(self, deviates: Array) -> Kernels:
        values = self.centre + self.shared_width * deviates[0] + self.own_width * deviates[1:]
        bends, relevance, trend, noise, free = np.split(values, self.splits, axis=1)
        diagonal = np.exp(relevance)[:, None] * np.eye(self.dimensions)
        free = free.reshape(len(values), self.dimensions, self.directions)
        matrices = np.concatenate([diagonal, free], axis=2)
        return Kernels(np.exp(bends), matrices, np.exp(trend[:, 0]), np.exp(noise))

    def improve(self, deviates: Array, latent: Array, steps: int) -> Array:
        """Take up to `steps` quasi-Newton steps."""
        result = minimize(
            self.loss,
            deviates.ravel(),
            args=(latent,),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-MOST_DEVIATIONS, MOST_DEVIATIONS)] * deviates.size,
            options={"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-6, "maxcor": 20},
        )
        return result.x.reshape(self.shape)

    def loss(self, flat: Array, latent: Array) -> tuple[float, Array]:
        """Minus the log posterior, and its gradient. Each by_x is a derivative by x."""
        training, d = self.training, self.dimensions
        kernels = self.kernels(flat.reshape(self.shape))
        bends = kernels.bends[:, None]
        warped = warp(training.unit, bends)
        features = warped @ kernels.matrices
        noise = kernels.noise(training, features)
        groups = [
            group_loss(features[g], kernels.trends[g], noise[g], latent[:, bins])
            for g, bins in enumerate(training.groups)
        ]
        losses, by_features, by_trend, by_noise = map(np.array, zip(*groups, strict=True))
        by_warped = by_features @ np.swapaxes(kernels.matrices, 1, 2)
        by_matrices = np.swapaxes(warped, 1, 2) @ by_features
        stretched = bends * training.unit
        bending = stretched / (1 + stretched) - (warped + 0.5) * bends / (1 + bends)
        by_values = np.hstack(
            [
                (by_warped * bending / np.log1p(bends)).sum(axis=1),
                np.diagonal(by_matrices * kernels.matrices, axis1=1, axis2=2),
                (by_trend * kernels.trends)[:, None],
                np.vecmat(by_noise, training.noise_shapes) * kernels.noise_levels,
                by_matrices[:, :, d:].reshape(len(features), -1),
            ]
        )
        by_deviates = [self.shared_width * by_values.sum(axis=0), self.own_width * by_values]
        return losses.sum() + 0.5 * flat @ flat, np.vstack(by_deviates).ravel() + flat


def group_loss(z: Array, trend: float, noise: Array, y: Array) -> tuple[float, Array, float, Array]:
    """Minus the log likelihood of y (runs, bins), each bin at its most likely amplitude, and the
    derivatives by the features z, the trend and the noise."""
    runs, bins = y.shape
    matrix, decay = covariance(z, z, trend)
    precision, log_det = invert(matrix, noise)
    weights = precision @ y
    power = (weights * y).sum(axis=0) + 1e-4
    # Adjacent bins are correlated, so they count as fewer independent ones.
    worth = np.sqrt(bins) / 2
    by_matrix = precision
    by_matrix -= (weights * (runs / bins / power)) @ weights.T
    linear, by_noise = by_matrix @ z, worth * by_matrix.diagonal()
    by_matrix *= decay
    by_z = 2 * worth * (trend * linear + by_matrix @ z - by_matrix.sum(axis=1)[:, None] * z)
    return (
        worth * (runs * np.log(power).mean() + log_det),
        by_z,
        worth * np.vdot(linear, z),
        by_noise,
    )
