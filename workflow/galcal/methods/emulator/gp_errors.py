"""Error bars of the Gaussian processes, regressed on their leave-one-out errors.

A stationary kernel's own variance is too wide where the model is smooth and too narrow elsewhere.
So each bin's log error is a linear function of that log variance and of how far the prediction
lies from the observations.
"""

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.residuals import SMALLEST_WIDTH, width

STATIONARY = np.array([0.0, 0.5, 0.0, 0.0, 0.0])
"""The coefficients that give the kernel's own error."""
STIFFNESS = np.array([0.01, 30.0, 10.0, 10.0, 10.0])
"""Inverse prior variances of the coefficients: the level is free, the slopes are not."""
LARGEST_ERROR, FARTHEST = 2.0, 3.0
"""In compressed units, 3.6 and 10 dex. Runs say nothing of errors and distances beyond them."""
CLOSEST = 0.1
"""Curves nearer than this to the observations, in dex, are equally easy to emulate."""
LARGEST_PULL = 6.0
"""An error counts as at most so many times the expected one, which limits outliers' pull."""
SCORING_STEPS, DAMPING = 15, 0.7
"""Of Fisher scoring, whose full steps can overshoot."""


def error_terms(latent: Array, variance: Array) -> list[Array]:
    """The regressors, each of which broadcasts to (points, bins)."""
    bounded = np.clip(latent, -FARTHEST, FARTHEST)
    distance = np.abs(bounded)
    overall = np.log(CLOSEST + distance.mean(axis=1, keepdims=True))
    return [np.ones(1), np.log(variance), bounded, distance, overall]


def latent_error(coefficients: Array, terms: list[Array]) -> Array:
    log_error = sum(c * term for c, term in zip(coefficients.T, terms, strict=True))
    return np.minimum(np.exp(log_error), LARGEST_ERROR)


def level_variance(variance: Array, nugget: Array) -> Array:
    """What a data set's shared noise adds to the own error, from its process's `variance`.

    Far from the runs the bins' kernels already hold the level's error, but for one run's noise.
    """
    return variance * nugget / (variance + nugget)


def fit_error_model(terms: list[Array], errors: Array, weights: Array) -> Array:
    """Coefficients (bins, terms) for `errors` (runs, bins), each worth `weights` of one."""
    design = np.stack(np.broadcast_arrays(*terms), axis=-1).swapaxes(0, 1)
    weights = np.where(weights.any(axis=0), weights, 1).T
    errors = np.maximum(np.abs(errors.T), SMALLEST_WIDTH)
    coefficients = np.tile(STATIONARY, (len(design), 1))
    ratios = errors / np.exp(design @ STATIONARY)
    coefficients[:, 0] = np.log(np.average(ratios, axis=1, weights=weights))
    # Fisher scoring for exponentially distributed errors.
    information = design.swapaxes(1, 2) @ (design * weights[..., None]) + np.diag(STIFFNESS)
    for _ in range(SCORING_STEPS):
        ratios = errors / np.exp(np.matvec(design, coefficients))
        score = np.vecmat(weights * (np.minimum(ratios, LARGEST_PULL) - 1), design)
        score -= STIFFNESS * (coefficients - STATIONARY)
        coefficients += DAMPING * np.linalg.solve(information, score[..., None])[..., 0]
    ratios = errors / np.exp(np.matvec(design, coefficients))
    coefficients[:, 0] += np.log(width(ratios, weights))
    return coefficients
