"""How well a prediction, with its error, explains the observations."""

from collections.abc import Callable

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.settings import LikelihoodSettings
from galcal.problem.objective import Objective, Target

LogLike = Callable[[Array], Array]
"""From points (n, parameters) in the unit cube to their log-likelihoods (n,)."""

MOST_MATRIX_ENTRIES = 2**22


def log_likelihood(
    emulator: Emulator, objective: Objective, settings: LikelihoodSettings
) -> LogLike:
    if settings.emulator_error:
        return lambda unit: score(objective, settings, *emulator.predict(unit))
    return lambda unit: score(objective, settings, emulator.mean(unit))


def score(
    objective: Objective, settings: LikelihoodSettings, log_y: Array, sigma: Array | None = None
) -> Array:
    """The log-likelihood, up to a constant, of models (n, bins) with errors `sigma` in dex."""
    if settings.kind == "laplace":
        if sigma is None:
            return -objective(log_y) / settings.b
        return _widened_laplace(objective, settings.b, log_y, sigma)
    residuals = np.maximum(log_y, objective.floor) - objective.observed
    added = settings.discrepancy**2 + (np.zeros((1, log_y.shape[1])) if sigma is None else sigma**2)
    total = np.zeros(len(log_y))
    for target, bins in zip(objective.targets, objective.slices.values(), strict=True):
        if target.weight > 0:
            total += _gaussian(target, residuals[:, bins], added[:, bins])
    return total


def _widened_laplace(objective: Objective, b: float, log_y: Array, sigma: Array) -> Array:
    """exp(-objective / b) is a Laplace density in each bin; add sigma^2 to each one's variance."""
    rate = objective.bin_weights / b
    widening = np.sqrt(1 + 0.5 * (rate * sigma * objective.slopes(log_y)) ** 2)
    return -(np.abs(objective.residuals(log_y)) / widening) @ rate - np.log(widening).sum(axis=-1)


def _gaussian(target: Target, residuals: Array, added: Array) -> Array:
    """`added` is variance beyond the observed one, for each model or (one row) for all."""
    if target.covariance is None:
        assert target.sigma is not None
        variance = target.sigma**2 + added
        return -0.5 * (residuals**2 / variance + np.log(variance)).sum(axis=-1)
    if len(added) == 1:
        return _correlated(target.covariance + np.diag(added[0]), residuals.T)
    identity = np.eye(len(target.x))
    step = max(1, MOST_MATRIX_ENTRIES // identity.size)
    parts = [
        _correlated(
            target.covariance + added[i : i + step, :, None] * identity,
            residuals[i : i + step, :, None],
        )
        for i in range(0, len(residuals), step)
    ]
    return np.concatenate(parts)[:, 0]


def _correlated(covariance: Array, columns: Array) -> Array:
    chi_squared = (columns * np.linalg.solve(covariance, columns)).sum(axis=-2)
    return -0.5 * (chi_squared + np.linalg.slogdet(covariance)[1][..., None])
