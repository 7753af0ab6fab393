"""Walkers in coordinates that are fitted anew as more is learned of the posterior."""

import numpy as np

from galcal.arrays import Array
from galcal.methods.sampling.chains import LogLike
from galcal.methods.sampling.chart import Chart, Probit
from galcal.methods.sampling.mixture import Mixture
from galcal.methods.sampling.walkers import Walkers, log_prior


class Swarm:
    """A state is a point of the unit cube, followed by its log-density."""

    def __init__(self, log_like: LogLike, tempered: Walkers) -> None:
        self.log_like, self.walkers = log_like, tempered
        self.chart: Chart | Probit = Probit()

    def state(self) -> Array:
        return self._states(self.walkers.points, self.walkers.values)

    def advance(self, steps: int, offers: int, rng: np.random.Generator, *, tune: bool) -> Array:
        """The states after each step of `offers` of each kind: (walkers, steps, dimensions + 1)."""
        points, values = [], []
        for _ in range(steps):
            self.walkers.move(offers, offers, rng, tune=tune)
            points.append(self.walkers.points)
            values.append(self.walkers.values)
        states = self._states(np.vstack(points), np.hstack(values))
        return states.reshape(steps, -1, states.shape[1]).swapaxes(0, 1)

    def refit(self, states: Array, components: int) -> None:
        """Fit the chart, and a mixture in it, to `states` (..., dimensions + 1)."""
        states, now = states.reshape(-1, states.shape[-1]), self.state()
        shares = self.walkers.mixture.locate(self.chart.from_unit(states[:, :-1])[0])[1]
        chart = self.chart = Chart(states[:, :-1])

        def log_like(points: Array) -> Array:
            unit, stretch = chart.to_unit(points)
            return self.log_like(unit) + stretch - log_prior(points)

        points, values = self._charted(states)
        mixture = Mixture.fit(points, shares, 2)
        self.walkers = Walkers(log_like, *self._charted(now), mixture, stride=self.walkers.stride)
        self.walkers.refit(points, values, components)

    def _states(self, points: Array, values: Array) -> Array:
        unit, stretch = self.chart.to_unit(points)
        return np.c_[unit, values - stretch + log_prior(points)]

    def _charted(self, states: Array) -> tuple[Array, Array]:
        points, stretch = self.chart.from_unit(states[:, :-1])
        return points, states[:, -1] + stretch - log_prior(points)
