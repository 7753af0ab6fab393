"""Choosing the runs that teach an emulator most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array


@dataclass
class Belief:
    """One Gaussian process's uncertainty at some points that could be run, and at targets."""

    among: Array
    """Covariance (points, points)."""
    across: Array
    """Covariance (points, targets), each target scaled by the root of its importance."""
    noise: float

    def gains(self) -> Array:
        """The weighted variance that a run at each point would remove."""
        return np.vecdot(self.across, self.across) / (np.abs(self.among.diagonal()) + self.noise)

    def observe(self, point: int) -> None:
        pull = self.among[point] / (abs(self.among[point, point]) + self.noise)
        self.across -= np.outer(pull, self.across[point])
        self.among -= np.outer(pull, self.among[point])


def greedy_choice(beliefs: Sequence[Belief], candidates: int, count: int) -> Array:
    """Indices among the first `candidates` points. The other points are already being run."""
    for belief in beliefs:
        for pending in range(candidates, len(belief.among)):
            belief.observe(pending)
    chosen: list[int] = []
    for _ in range(min(count, candidates)):
        gains = np.sum([belief.gains()[:candidates] for belief in beliefs], axis=0)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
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
