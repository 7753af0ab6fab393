"""Coordinates in which a posterior is nearly a unit normal, so that a small mixture fits it."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.special import ndtr, ndtri

from galcal.arrays import Array
from galcal.methods.sampling.marginals import EDGE, Marginals
from galcal.methods.sampling.walkers import log_prior

SQUARED, CUBED = 10, 4
"""Products of two are formed among this many of the longest axes, and of three among this many."""
REACH = 3.0
"""In standard deviations. Few draws lie beyond, so the bends are held level there."""
RIDGE = 0.001
"""Per draw: shrinks the bends as if the draws were a thousand independent ones."""


class Probit:
    """The chart in which the uniform prior is a unit normal. Its stretch lacks a constant."""

    def from_unit(self, unit: Array) -> tuple[Array, Array]:
        points = ndtri(unit.clip(EDGE, 1 - EDGE))
        return points, log_prior(points)

    def to_unit(self, points: Array) -> tuple[Array, Array]:
        return ndtr(points), log_prior(points)


class Chart:
    """Fitted to `draws` (n, d). Each marginal is made normal. Then each principal axis, longest in
    the cube first, loses what a polynomial in the longer ones predicts, which straightens thin
    curved degeneracies and keeps volumes.
    """

    def __init__(self, draws: Array) -> None:
        self._marginals, dimensions = Marginals(draws), draws.shape[1]
        normal = ndtri(self._marginals.to_ranks(draws))
        self._centre, spans = normal.mean(axis=0), draws.std(axis=0) + 1e-6
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov((normal * spans).T)))
        self._axes = (axes * np.sqrt(np.maximum(variances, 1e-18))).T[::-1] / spans
        self._whiten = np.linalg.inv(self._axes)
        # Index -1 stands for the number one, so a triple can be any monomial up to a cubic.
        triples = combinations_with_replacement(range(-1, min(SQUARED, dimensions - 1)), 3)
        kept = sorted((t for t in triples if t[0] < 0 or t[2] < CUBED), key=max)
        self._triples = np.array(kept).T
        self._ends = np.searchsorted(self._triples[2], np.arange(min(SQUARED + 1, dimensions)))
        white = (normal - self._centre) @ self._whiten
        terms = self._terms(white.T, slice(None))
        gram = terms @ terms.T + RIDGE * len(draws) * np.eye(len(terms))
        self._bends = np.zeros((dimensions, len(terms)))
        for axis in range(dimensions):
            end = self._ends[min(axis, SQUARED)]
            self._bends[axis, :end] = np.linalg.solve(
                gram[:end, :end], terms[:end] @ white[:, axis]
            )
        self._widths = (white - (self._bends @ terms).T).std(axis=0) + 1e-6
        self._log_volume = np.linalg.slogdet(self._axes)[1] + np.log(self._widths).sum()
        self._log_volume -= dimensions / 2 * np.log(2 * np.pi)

    def from_unit(self, unit: Array) -> tuple[Array, Array]:
        """The coordinates of points in the cube, and log |d unit / d coordinates| there."""
        normal = ndtri(self._marginals.to_ranks(unit))
        white = (normal - self._centre) @ self._whiten
        straight = white - (self._bends @ self._terms(white.T, slice(None))).T
        return straight / self._widths, self._log_stretch(normal, unit)

    def to_unit(self, points: Array) -> tuple[Array, Array]:
        """The inverse of `from_unit`, with the same second result."""
        white = (points * self._widths).T.copy()
        for axis, (start, end) in enumerate(zip([0, *self._ends], self._ends, strict=False)):
            white[axis:] += self._bends[axis:, start:end] @ self._terms(white, slice(start, end))
        normal = white.T @ self._axes + self._centre
        unit = self._marginals.from_ranks(ndtr(normal))
        return unit, self._log_stretch(normal, unit)

    def _terms(self, white: Array, which: slice) -> Array:
        factors = np.ones((min(SQUARED, len(white)) + 1, white.shape[1]))
        np.minimum(np.maximum(white[:SQUARED], -REACH), REACH, out=factors[:-1])
        return factors[self._triples[:, which]].prod(axis=0)

    def _log_stretch(self, normal: Array, unit: Array) -> Array:
        return self._log_volume + log_prior(normal) - self._marginals.log_density(unit)
