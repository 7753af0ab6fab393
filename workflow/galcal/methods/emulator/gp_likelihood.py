"""Fitting the kernels of all groups of bins at once, by their most probable hyperparameters."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import covariance, warp
from galcal.methods.emulator.gp_training import LEAST_POWER, Kernels, TrainingSet, invert

MOST_DEVIATIONS = 6
"""Bounds the deviates, so that a wild trial step cannot make a kernel singular."""
TOLERANCE, MEMORY = 1e-6, 20
"""Of L-BFGS-B: the relative gain at which it stops, and the steps that it remembers."""


class Prior(NamedTuple):
    """Normal: the centre, plus a deviate that all groups share, plus each group's own."""

    centre: float
    shared_width: float
    own_width: float


BEND = Prior(0.0, 1.0, 0.3)
"""Of the log bend over the usual one. A parameter has much the same natural scale in all bins."""
RELEVANCE = Prior(np.log(1.3), 0.7, 0.7)
"""Of log(sqrt(parameters) / length scale): the cube's diagonal is about one length scale."""
TREND = Prior(-1.0, 1.0, 0.5)
"""Of the log variance of the linear term, which is then about as large as the Matern term."""
NOISE = Prior(-7.0, 2.0, 1.0)
"""Of each log noise level: about 3% of the variation, give or take a factor of three."""
DIRECTION = Prior(0.0, 0.55, 0.18)
"""Of each component of a direction. Bins share most of it: they see the same degeneracies."""


class KernelFit:
    """The posterior of the hyperparameters, as a function of standard normal `deviates`.

    Row 0 of the deviates is shared and row g + 1 is group g's own, so groups learn from each
    other. The features are the warped parameters over their length scales, and `directions`
    combinations of those, which follow degeneracies. So an idle parameter joins no direction.
    """

    def __init__(
        self, training: TrainingSet, directions: int = 0, relevance: Prior = RELEVANCE
    ) -> None:
        self.training, self.directions = training, directions
        d = self.dimensions = training.unit.shape[1]
        counts = [d, d, 1, training.noise_shapes.shape[-1], d * directions]
        priors = np.repeat([BEND, relevance, TREND, NOISE, DIRECTION], counts, axis=0)
        self.centre, self.shared_width, self.own_width = priors.T
        self.centre[:d] += np.log(training.usual_bends)
        self.centre[d : 2 * d] -= np.log(d) / 2
        self.splits = np.cumsum(counts)[:-1]
        self.shape = (len(training.edges), len(self.centre))

    def kernels(self, deviates: Array) -> Kernels:
        values = self.centre + self.shared_width * deviates[0] + self.own_width * deviates[1:]
        bends, relevance, trend, noise, free = np.split(values, self.splits, axis=1)
        groups, d = bends.shape
        axes = np.broadcast_to(np.eye(d), (groups, d, d))
        matrices = np.concatenate([axes, free.reshape(groups, d, self.directions)], axis=2)
        matrices *= np.exp(relevance)[..., None]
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
            options={"maxiter": steps, "maxfun": 2 * steps, "ftol": TOLERANCE, "maxcor": MEMORY},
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
        relevance = np.diagonal(kernels.matrices, axis1=1, axis2=2)[..., None]
        by_values = np.hstack(
            [
                (by_warped * bending / np.log1p(bends)).sum(axis=1),
                np.vecdot(by_matrices, kernels.matrices),
                (by_trend * kernels.trends)[:, None],
                np.vecmat(by_noise, training.noise_shapes) * kernels.noise_levels,
                (by_matrices[:, :, d:] * relevance).reshape(len(features), -1),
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
    power = (weights * y).sum(axis=0) + LEAST_POWER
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
