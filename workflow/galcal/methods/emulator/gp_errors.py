"""Error bars of the Gaussian processes, regressed on their leave-one-out errors.

A stationary kernel's own variance is too wide where the model is smooth and too narrow elsewhere.
So each bin's log error is a linear function of that log variance and of how far the prediction
lies from the observations.
"""

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.residuals import width

STATIONARY = np.array([0.0, 0.5, 0.0, 0.0, 0.0])
"""The coefficients that give the kernel's own error."""
STIFFNESS = np.array([0.01, 30.0, 10.0, 10.0, 10.0])
"""Inverse prior variances of the coefficients."""
LARGEST_ERROR = 2.0


def error_terms(latent: Array, variance: Array) -> list[Array]:
    """The regressors, each of which broadcasts to (points, bins)."""
    bounded = np.clip(latent, -3, 3)
    distance = np.abs(bounded)
    overall = np.log(0.1 + distance.mean(axis=1, keepdims=True))
    return [np.ones(1), np.log(variance), bounded, distance, overall]


def latent_error(coefficients: Array, terms: list[Array]) -> Array:
    log_error = sum(c * term for c, term in zip(coefficients.T, terms, strict=True))
    return np.minimum(np.exp(log_error), LARGEST_ERROR)


def fit_error_model(
    terms: list[Array], errors: Array, informative: Array, late: Array, late_errors: Array
) -> Array:
    """Coefficients (bins, terms) for absolute `errors` (runs, bins), used where `informative`.

    The runs `late` had `late_errors` before the kernels had seen them.
    """
    design = np.stack(np.broadcast_arrays(*terms), axis=-1).swapaxes(0, 1)
    used = np.where(informative.any(axis=0), informative, True).T
    errors = np.maximum(errors.T, 1e-6)
    coefficients = np.tile(STATIONARY, (len(design), 1))
    ratios = errors / np.exp(design @ STATIONARY)
    coefficients[:, 0] = np.log(np.mean(ratios, axis=1, where=used))
    # Fisher scoring for exponentially distributed errors, with outliers' pull limited.
    information = design.swapaxes(1, 2) @ (design * used[..., None]) + np.diag(STIFFNESS)
    for _ in range(15):
        ratios = errors / np.exp(np.matvec(design, coefficients))
        score = np.vecmat(used * (np.minimum(ratios, 6) - 1), design)
        score -= STIFFNESS * (coefficients - STATIONARY)
        coefficients += 0.7 * np.linalg.solve(information, score[..., None])[..., 0]
    expected = np.exp(np.matvec(design, coefficients))
    ratios = errors / expected
    unseen = np.maximum(late_errors.T, 1e-6) / expected[:, late]
    flattery = width(unseen[used[:, late]]) / width(ratios[:, late][used[:, late]])
    coefficients[:, 0] += np.log(width(ratios[used]) * max(1, flattery))
    return coefficients
