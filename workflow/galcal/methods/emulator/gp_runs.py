"""The runs that the Gaussian processes learn from: full ones first, then any cheap ones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import CHEAP, FULL, at_fidelity, compress
from galcal.methods.emulator.residuals import distance_from_data, nearness
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective
from galcal.problem.space import Space

STRAIGHT = 0.1
"""A bend at which the warp is nearly linear."""
HALF_BENT, ZERO_OFFSET = 0.5, 0.03
"""A positive parameter is expected to bend half as much as its logarithm, measured from this
share of its range below zero, so that a range from zero bends by a finite amount."""
MOST_CHEAP_RUNS = 500
"""A prediction's cost grows with the square of the runs."""
LATEST_SHARE = 2 / 3
"""Of the cheap runs that are kept when there are too many: the latest lie nearest the fit."""


@dataclass(frozen=True)
class Sample:
    unit: Array
    """With cheap runs, a last coordinate is the fidelity."""
    log_y: Array
    empty: Array
    """Where `log_y` is only an upper limit."""
    shot: Array
    cheap: Array
    reference: Array
    """(bins,): what a good fit gives. That is the observed value, unless it is only a limit."""
    datasets: tuple[slice, ...]
    usual_bends: Array

    @classmethod
    def of(cls, data: Evaluations, space: Space, objective: Objective) -> Self:
        """The full runs alone."""
        log_y = np.maximum(data.log_y, objective.floor)
        typical = nearness(distance_from_data(log_y, objective)) @ log_y
        return cls(
            unit=data.unit,
            log_y=log_y,
            empty=log_y <= objective.floor,
            shot=data.noise,
            cheap=np.zeros(len(log_y), dtype=bool),
            reference=np.where(objective.limit, typical, objective.observed),
            datasets=tuple(objective.slices.values()),
            usual_bends=usual_bends(space),
        )

    def with_cheap(self, cheap: Evaluations, floor: Array) -> Self:
        rows = kept_cheap_runs(len(cheap.unit))
        log_y, empty = cheap.log_y[rows], cheap.log_y[rows] <= floor
        # A rough model runs out of galaxies early: an empty bin is only below what it can resolve.
        least = np.min(log_y, axis=0, where=~empty, initial=np.inf)
        least = np.where(np.isfinite(least), least, self.log_y.max(axis=0))
        return replace(
            self,
            unit=np.vstack([at_fidelity(self.unit, FULL), at_fidelity(cheap.unit[rows], CHEAP)]),
            log_y=np.vstack([self.log_y, np.where(empty, least, log_y)]),
            empty=np.vstack([self.empty, empty]),
            shot=np.vstack([self.shot, cheap.noise[rows]]),
            cheap=np.append(self.cheap, np.ones(len(rows), dtype=bool)),
            usual_bends=np.append(self.usual_bends, STRAIGHT),
        )

    @property
    def full(self) -> slice:
        return slice(np.count_nonzero(~self.cheap))

    @property
    def latent(self) -> Array:
        """The values as the error bars see them: compressed about the reference."""
        return compress(self.log_y - self.reference, 1)

    @property
    def near(self) -> Array:
        """Weights of the full runs, which favour the best fits and sum to one."""
        return nearness(np.abs(self.latent[self.full]).mean(axis=1))

    @property
    def twins(self) -> Array:
        """For each full run, the row of a cheap run at the same point, or else its own."""
        rows = {self.unit[row, :-1].tobytes(): row for row in np.flatnonzero(self.cheap)}
        return np.array([rows.get(u[:-1].tobytes(), i) for i, u in enumerate(self.unit[self.full])])

    def take(self, rows: Array) -> Self:
        names = ("unit", "log_y", "empty", "shot", "cheap")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})


def kept_cheap_runs(count: int) -> Array:
    """All, or else the latest and an even share of the earlier ones."""
    if count <= MOST_CHEAP_RUNS:
        return np.arange(count)
    latest = round(LATEST_SHARE * MOST_CHEAP_RUNS)
    earlier = np.linspace(0, count - latest, MOST_CHEAP_RUNS - latest, endpoint=False)
    return np.append(earlier.astype(int), np.arange(count - latest, count))


def usual_bends(space: Space) -> Array:
    """A positive parameter with a wide range tends to act through its logarithm."""
    scale_like = (space.low >= 0) & ~space.log
    span = space.high - space.low
    bent = HALF_BENT * span / (np.abs(space.low) + ZERO_OFFSET * span)
    return np.where(scale_like, bent, STRAIGHT)
