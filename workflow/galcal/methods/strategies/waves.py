"""Where an emulated posterior says that the model should run next."""

from functools import cached_property, partial

import numpy as np
from scipy.special import ndtr

from galcal.arrays import Array
from galcal.methods.density import Density
from galcal.methods.novelty import only_new
from galcal.methods.runs import Runs
from galcal.methods.sampling.chains import Chains
from galcal.methods.sampling.minimise import GENERATIONS, minimise
from galcal.methods.sampling.tempering import spread, temper

BEST_SHARE = 0.08
"""Of a wave, emulated best fits. The lowest objective can lie outside the posterior, and the
emulator must be right there too."""
EXPLORING_SHARE = 0.1
"""Of a wave, points that the emulator's error could make good. They keep other modes alive."""
FRINGE_SHARE = 0.5
"""Of a wave, such points beside the posterior. Without them it never grows along a ridge that the
emulator wrongly takes to end, and no test with draws from it can tell."""
EXPLORERS, FRINGE_WALKERS = 150, 200
"""Walkers that look for each of those kinds of point."""
TARGETS, CANDIDATES = 250, 400
"""Draws at which the error is to fall, and points to choose among. More change little."""
STRETCH = 0.5
"""Half the candidates step outwards by up to this share of the gap between two draws, since
runs around a region fix its slopes better than runs inside it."""
CAUTIONS = (1.0, 0.0, 2.5)
"""Best fits are sought with these multiples of the emulator's error added to the residuals."""
WAVE_GENERATIONS = 60
"""Of the search for a wave's best fit, which need only come near: the emulator will change."""
LIKELIEST_STARTS, BEST_RUN_STARTS = 200, 8
"""Where the search for a best fit begins."""


class Waves:
    """Each method gives up to `count` points that are new, also to what it has given before."""

    def __init__(
        self, density: Density, chains: Chains, runs: Runs, rng: np.random.Generator
    ) -> None:
        self.density, self.chains, self.rng = density, chains, rng
        self._tried = runs.unit[runs.usual]
        self._chosen = runs.unit[runs.usual & runs.pending]
        self._tried_cheap = runs.unit[runs.cheap]
        self._chosen_cheap = runs.unit[runs.cheap & runs.pending]

    def search(self, worth: int, cheap_cost: float | None) -> tuple[Array, list[bool]]:
        """Mostly the runs that most reduce the emulator's error in and around the posterior, and
        which of them are cheap. Together they cost at most `worth` full runs."""
        if not worth:
            return self._tried[:0], []
        full, cheap = len(self._chosen), len(self._chosen_cheap)
        best = self.best_fits(round(BEST_SHARE * worth), WAVE_GENERATIONS)
        left: float = worth - len(best)
        if exploring := round(EXPLORING_SHARE * worth):
            walkers = temper(self._hopeful, self.density.dimensions, EXPLORERS, self.rng)
            hopeful = ndtr(walkers.points)
            left -= self._choose(hopeful, hopeful, exploring, cheap_cost)
        size = max(CANDIDATES, 2 * worth)
        if beside := int(FRINGE_SHARE * worth):
            fringe = spread(self._hopeful, self._shuffled(FRINGE_WALKERS), self.rng)
            left -= self._choose(fringe[:size], fringe[:TARGETS], beside, cheap_cost)
        draws, others = (self._shuffled(size)[:, : best.shape[1]] for _ in range(2))
        steps = self.rng.uniform(-STRETCH, STRETCH, (len(draws), 1)).clip(0) * 2
        self._choose((draws + steps * (draws - others)).clip(0, 1), self._targets, left, cheap_cost)
        new, new_cheap = self._chosen[full:], self._chosen_cheap[cheap:]
        return np.vstack([new, new_cheap]), [False] * len(new) + [True] * len(new_cheap)

    def draws(self, count: int) -> Array:
        """Fair draws from the posterior."""
        return self._take(self._shuffled(None), count)

    def chain_bests(self, count: int) -> Array:
        """The confirmations of Madar et al.: the best point of each chain."""
        order = np.argsort(-self.chains.best_log_like, kind="stable")
        return self._take(self.chains.best_unit[order], count)

    def best_fits(self, count: int, generations: int = GENERATIONS) -> Array:
        """The lowest emulated objective for each caution, then good points near those."""
        if not count:
            return self._tried[:0]
        data, objective = self.density.data, self.density.problem.objective
        likeliest = np.argsort(-self.chains.log_like.ravel(), kind="stable")[:LIKELIEST_STARTS]
        best_runs = np.argsort(objective(data.log_y), kind="stable")[:BEST_RUN_STARTS]
        starts = np.vstack([self.chains.draws[likeliest], data.unit[best_runs]])
        seed = int(self.rng.integers(2**31))
        optima = np.array(
            [
                minimise(
                    partial(self._expected, caution),
                    starts.shape[1],
                    seed=seed,
                    starts=starts,
                    generations=generations,
                )
                for caution in CAUTIONS[: max(1, count // 2)]
            ]
        )
        starts = self.rng.choice(starts, max(len(starts), 2 * count))
        anchors = self.rng.choice(optima, len(starts))
        between = anchors + self.rng.uniform(0.1, 0.9, (len(starts), 1)) * (starts - anchors)
        between = between[np.argsort(self._expected(CAUTIONS[0], between), kind="stable")]
        return self._take(self.density.failures.safe(np.vstack([optima, between])), count)

    def _expected(self, caution: float, unit: Array) -> Array:
        objective, unit = self.density.problem.objective, self.density.model_points(unit)
        mean, own, _ = self.density.emulator.split(unit)
        distances = np.hypot(objective.residuals(mean), caution * own * objective.slopes(mean))
        return distances @ objective.bin_weights - self.density.failures.barrier(unit)

    def _hopeful(self, points: Array) -> Array:
        """The log density if every bin were one error bar nearer the data."""
        density = self.density
        mean, own, _ = density.emulator.split(density.model_points(points))
        curves = density.observed(mean, points)
        nearer = curves + np.clip(density.problem.objective.observed - curves, -own, own)
        return density.exact(nearer) + density.log_prior(points)

    def _choose(
        self, candidates: Array, targets: Array, worth: float, cheap_cost: float | None
    ) -> float:
        """Take those that teach most about `targets` for their cost, and return that cost."""
        candidates = self._new(self.density.failures.safe(self.density.model_points(candidates)))
        if not len(candidates):
            return 0
        emulator, known = self.density.emulator, (self._weights, self._chosen)
        targets = self.density.model_points(targets)
        if not cheap_cost:
            rows = emulator.most_informative(candidates, targets, int(worth), *known)
            return len(self._take(candidates[rows], len(rows)))
        rows, cheap = emulator.best_value(
            candidates, targets, worth, *known, self._chosen_cheap, cheap_cost
        )
        new = only_new(candidates[rows[cheap]], np.vstack([self._tried_cheap, self._chosen_cheap]))
        self._chosen_cheap = np.vstack([self._chosen_cheap, new])
        return len(self._take(candidates[rows[~cheap]], len(rows))) + cheap_cost * len(new)

    @cached_property
    def _targets(self) -> Array:
        return self._shuffled(TARGETS)

    @cached_property
    def _weights(self) -> Array:
        """The chi^2 that a unit of the emulator's variance is worth in each bin."""
        return np.diag(self.density.precision(self.chains.spaced(TARGETS)))

    def _shuffled(self, count: int | None) -> Array:
        return self.rng.permutation(self.chains.points)[:count]

    def _new(self, points: Array) -> Array:
        return only_new(self.density.model_points(points), np.vstack([self._tried, self._chosen]))

    def _take(self, points: Array, count: int) -> Array:
        taken = self._new(points)[:count]
        self._chosen = np.vstack([self._chosen, taken])
        return taken
