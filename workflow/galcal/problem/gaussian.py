"""The likelihood of one data set whose errors and discrepancy are normal, given their size."""

import numpy as np

from galcal.arrays import Array
from galcal.problem.discrepancy import OUTLIER_WIDTH, Discrepancy
from galcal.problem.objective import Target

SHARPEST_LIMIT = 0.01
"""In dex. A limit with no error is this soft, so that samplers can find its allowed side."""
SMALLEST_VARIANCE = 1e-12
"""Keeps the covariance invertible where a point has neither error nor discrepancy."""
NEGLIGIBLE = -100.0
"""Its exponential adds nothing to one, and exponentials that underflow are slow."""
BLOCK = 2**15
"""Numbers worked on at a time, so that they stay in the processor's cache."""


class GaussianTerm:
    """covariance = observed + frozen + size^2 shape + a x typical, summed over the sizes.

    a is the emulator's variance at a point over its `typical` one. One basis makes the covariance
    diagonal for every size at a = 1; the rest, (a - 1) x typical, keeps only its diagonal there.
    Limits are independent of each other and of the measured points, given the size.
    """

    def __init__(
        self, target: Target, discrepancy: Discrepancy, typical: Array, frozen: Array
    ) -> None:
        self._target, self.discrepancy = target, discrepancy
        self._sides = np.broadcast_to(target.limit, len(target.x))
        self._measured, self._limits = np.flatnonzero(self._sides == 0), np.flatnonzero(self._sides)
        self._known = target.errors + frozen + SMALLEST_VARIANCE * np.eye(len(target.x))
        squares, block = discrepancy.sizes**2, np.ix_(self._measured, self._measured)
        least = (self._known + squares[0] * discrepancy.shape + typical)[block]
        root = np.linalg.cholesky(least)
        whiten = np.linalg.inv(root)
        strengths, rotation = np.linalg.eigh(whiten @ discrepancy.shape[block] @ whiten.T)
        self._basis = rotation.T @ whiten
        self._variances = 1 + (squares - squares[0])[:, None] * strengths
        self._emulated = np.vecdot(self._basis @ typical[block], self._basis)
        shares = np.diag(typical[block]) / np.diag(least)
        self._to_ratio = 1 / np.diag(least) / (shares.sum() or 1)
        log_volume = np.log(np.sqrt(2 * np.pi) * np.diag(root)).sum()
        self._log_heights = np.log(discrepancy.chances) - log_volume

    def __call__(self, log_y: Array, error: Array | None) -> Array:
        return _log_sum(self.by_size(log_y, error))

    def by_size(self, log_y: Array, error: Array | None = None) -> Array:
        """The log of likelihood times prior for each size of the discrepancy: (n, sizes)."""
        residuals = log_y - self._target.observed
        logs = np.tile(self._log_heights, (len(log_y), 1))
        if len(self._measured):
            modes = residuals[:, self._measured] @ self._basis.T
            ratio = np.ones(len(log_y))
            if error is not None:
                ratio = error[:, self._measured] ** 2 @ self._to_ratio
            step = max(1, BLOCK // self._variances.size)
            for start in range(0, len(log_y), step):
                rows = slice(start, start + step)
                logs[rows] += self._of_measured(modes[rows], ratio[rows])
        if len(self._limits):
            logs += self._of_limits(residuals, error)
        return logs

    def size(self, log_y: Array) -> float:
        """The discrepancy that curves like these need, in dex: its geometric mean."""
        logs = self.by_size(log_y)
        chances = np.exp(logs - _log_sum(logs)[:, None]).mean(axis=0)
        return float(np.prod(self.discrepancy.sizes**chances))

    def tolerance(self, log_y: Array) -> Array:
        """The covariance of the residuals that it allows curves like these."""
        slack = self._target.slack(np.median(log_y, axis=0)) + SHARPEST_LIMIT * (self._sides != 0)
        return self._known + self.size(log_y) ** 2 * self.discrepancy.shape + np.diag(slack**2)

    def _of_measured(self, modes: Array, ratio: Array) -> Array:
        precisions = 1 / (self._variances + ((ratio - 1)[:, None] * self._emulated)[:, None])
        volumes = np.log(precisions) @ np.ones(modes.shape[1])
        logs = (volumes - np.matvec(precisions, modes**2)) / 2
        if not (chance := self.discrepancy.outlier_chance):
            return logs
        # Any one point may be wrong, but only the most suspect adds enough to count.
        likeliest = precisions[np.arange(len(modes)), (logs + self._log_heights).argmax(axis=1)]
        suspicion = ((likeliest * modes) @ self._basis) ** 2 / (likeliest @ self._basis**2)
        suspect = self._basis.T[suspicion.argmax(axis=1)]
        # Widening it is a change of rank one, whose gain in likelihood has a closed form.
        firmness = 1 + OUTLIER_WIDTH**2 * np.matvec(precisions, suspect**2)
        pull = OUTLIER_WIDTH * np.matvec(precisions, suspect * modes)
        gains = pull**2 / (2 * firmness)
        mixed = (1 - chance) * _exp(-gains) + chance / modes.shape[1] / np.sqrt(firmness)
        return logs + gains + np.log(mixed)

    def _of_limits(self, residuals: Array, error: Array | None) -> Array:
        from scipy.special import log_ndtr

        bins = self._limits
        variance = np.diag(self._known)[bins] + self.discrepancy.sizes[:, None] ** 2
        if error is not None:
            variance = variance + error[:, None, bins] ** 2
        room = -(self._sides * residuals)[:, None, bins]
        return np.asarray(log_ndtr(room / np.maximum(np.sqrt(variance), SHARPEST_LIMIT)).sum(-1))


def _exp(values: Array) -> Array:
    return np.exp(np.maximum(values, NEGLIGIBLE))


def _log_sum(logs: Array) -> Array:
    top = logs.max(axis=1)
    return top + np.log(_exp(logs - top[:, None]).sum(axis=1))
