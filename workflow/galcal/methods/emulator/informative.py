"""Choosing the runs that teach an emulator most."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array

ROUNDING = 1e-9
"""Twenty costs of 0.05 must fit in a budget of one."""


class Belief:
    """One Gaussian process's uncertainty at some points that could be run, and at targets.

    `among` is the covariance (points, points), and `across` that of (points, targets) with each
    target scaled by the root of its importance. `noise` is the variance of a run at each point.
    """

    def __init__(self, among: Array, across: Array, noise: Array) -> None:
        self.among, self.across, self.noise = among, across, noise
        self.variance = among.diagonal().copy()
        self.learned = np.empty((0, len(among)))
        """The covariance is now among - learned.T @ learned."""

    def gains(self) -> Array:
        """The weighted variance that a run at each point would remove."""
        return np.vecdot(self.across, self.across) / (np.abs(self.variance) + self.noise)

    def observe(self, point: int) -> None:
        spread = np.sqrt(abs(self.variance[point]) + self.noise[point])
        lesson = (self.among[point] - self.learned[:, point] @ self.learned) / spread
        self.across -= np.outer(lesson, self.across[point] / spread)
        self.variance -= lesson**2
        self.learned = np.vstack([self.learned, lesson])


def greedy_choice(beliefs: Sequence[Belief], costs: Array, budget: float) -> Array:
    """Indices of the points that teach most for their `costs`, until the budget is spent.

    Points past the end of `costs` are already being run.
    """
    for belief in beliefs:
        for pending in range(len(costs), len(belief.among)):
            belief.observe(pending)
    chosen: list[int] = []
    free = np.ones(len(costs), dtype=bool)
    while (affordable := free & (costs <= budget - costs[chosen].sum() + ROUNDING)).any():
        gains = sum(belief.gains()[: len(costs)] for belief in beliefs) / costs
        chosen.append(int(np.where(affordable, gains, -np.inf).argmax()))
        free[chosen[-1]] = False
        for belief in beliefs:
            belief.observe(chosen[-1])
    return np.array(chosen, dtype=int)


def covering_choice(candidates: Array, targets: Array, count: int, taken: Array) -> Array:
    """Indices of the candidates that bring a run nearest to the targets, in the mean square."""
    points = np.vstack([candidates, taken]) / (targets.std(axis=0) + 1e-9)
    scaled = targets / (targets.std(axis=0) + 1e-9)
    gaps = (
        np.square(points).sum(axis=1)[:, None] - 2 * points @ scaled.T + np.vecdot(scaled, scaled)
    )
    gaps, pending = np.split(gaps, [len(candidates)])
    nearest = pending.min(axis=0, initial=np.inf)
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        left = np.minimum(gaps, nearest).sum(axis=1)
        left[chosen] = np.inf
        chosen.append(int(left.argmin()))
        nearest = np.minimum(nearest, gaps[chosen[-1]])
    return np.array(chosen, dtype=int)
