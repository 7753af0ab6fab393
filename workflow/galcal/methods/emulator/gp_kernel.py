"""The covariance of the Gaussian processes, and the transforms on either side of it.

A point u of the unit cube is warped to w, then carried by a group's matrix to features z. Then

    k(z, z') = Matern_5/2(|z - z'|) + trend z.z' + OFFSET_VARIANCE.
"""

import numpy as np

from galcal.arrays import Array

OFFSET_VARIANCE = 1.0
"""A bin's mean over the cube is taken to be as uncertain as its variation about that mean."""
LARGEST_LATENT = 30.0
"""Keeps sinh finite, however wildly a view extrapolates."""
CHEAP, FULL = 0.0, 1.0
"""A run's fidelity is one more coordinate, whose length scale says how alike the two models are."""


def at_fidelity(unit: Array, fidelity: float) -> Array:
    return np.column_stack([unit, np.full(len(unit), fidelity)])


def warp(unit: Array, bends: Array) -> Array:
    """log(1 + bend u), scaled to [-1/2, 1/2]: linear for a small bend, else logarithmic."""
    return np.log1p(bends * unit) / np.log1p(bends) - 0.5


def unwarp(warped: Array, bends: Array) -> Array:
    return np.clip(np.expm1((warped + 0.5) * np.log1p(bends)) / bends, 0, 1)


def warp_slope(unit: Array, bends: Array) -> Array:
    return bends / (1 + bends * unit) / np.log1p(bends)


def compress(residual: Array, compression: Array | float) -> Array:
    """From dex above the observations to the modelled value: logarithmic beyond `compression`."""
    return np.arcsinh(residual / compression)


def expand(latent: Array, compression: Array | float) -> Array:
    return compression * np.sinh(latent)


def expand_slope(latent: Array, compression: Array | float) -> Array:
    return compression * np.cosh(latent)


def covariance(left: Array, right: Array, trend: Array | float) -> tuple[Array, Array]:
    """k between features (..., m, f) and (..., n, f), and the decay of its Matern term.

    dk/d(left) = decay (right - left) + trend right. Both results have shape (..., m, n).
    """
    inner = left @ np.swapaxes(right, -1, -2)
    distance = -10 * inner
    distance += 5 * np.square(left).sum(-1)[..., :, None]
    distance += 5 * np.square(right).sum(-1)[..., None, :]
    np.sqrt(np.abs(distance, out=distance), out=distance)
    falloff = np.exp(-distance)
    decay = falloff * distance
    distance *= decay
    decay += falloff
    distance /= 3
    inner *= trend
    inner += distance
    inner += decay
    inner += OFFSET_VARIANCE
    decay *= 5 / 3
    return inner, decay


def prior_variance(features: Array, trend: Array | float) -> Array:
    """k(z, z), of shape (..., m, 1)."""
    return 1 + OFFSET_VARIANCE + trend * np.square(features).sum(-1, keepdims=True)


def blend(
    columns: Array, centres: Array, compressions: Array, reference: Array
) -> tuple[Array, Array, Array]:
    """Carry the views' latent values (points, views x bins) to compress(log10 y - reference, 1).

    Returns their mean and variance, and the slope of the change for the first view.
    """
    bins = len(reference)
    columns = np.clip(columns, -LARGEST_LATENT, LARGEST_LATENT)
    log_y = (centres + expand(columns, compressions)).reshape(
        len(columns), len(centres) // bins, bins
    )
    views = compress(log_y - reference, 1)
    slope = expand_slope(columns[:, :bins], compressions[:bins]) / expand_slope(views[:, 0], 1)
    return views.mean(axis=1), views.var(axis=1), slope
