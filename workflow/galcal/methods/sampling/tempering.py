"""Sequential Monte Carlo from the prior to the posterior."""

import numpy as np
from scipy.special import ndtr, ndtri

from galcal.arrays import Array
from galcal.methods.sampling.chains import LogLike
from galcal.methods.sampling.mixture import Mixture
from galcal.methods.sampling.walkers import Walkers, log_prior

SURVIVAL = 0.5
"""The effective share of walkers that each rise in the likelihood's power leaves."""
MOVES = 2
MOST_STAGES = 200
SCOUT_STEPS = 20
"""For each parameter."""
MOST_SCOUT_COMPONENTS = 8
SPREADING_STAGES, SETTLING_STAGES, SPREADING_COMPONENTS = 10, 2, 3


def temper(log_like: LogLike, dimensions: int, count: int, rng: np.random.Generator) -> Walkers:
    """`count` walkers that roughly follow the posterior. Their `points` are probits of the cube."""
    points = rng.standard_normal((count, dimensions))
    prior = Mixture(np.ones(1), np.zeros((1, dimensions)), np.eye(dimensions)[None])
    walkers = Walkers(
        lambda points: log_like(ndtr(points)), points, log_like(ndtr(points)), prior, power=0.0
    )
    components = int(np.clip(count // (15 * dimensions), 2, 8))
    for _ in range(MOST_STAGES):
        rise = _largest_rise(walkers.values, 1 - walkers.power)
        weights = np.exp(rise * (walkers.values - walkers.values.max()))
        marks = (rng.random() + np.arange(count)) / count * weights.sum()
        walkers.keep(np.searchsorted(weights.cumsum(), marks).clip(max=count - 1))
        last = rise == 1 - walkers.power
        walkers.power += rise
        walkers.refit(walkers.points, walkers.values, components)
        for _ in range(MOVES):
            walkers.move(1, 1, rng, tune=True)
        if last:
            break
    walkers.power = 1.0
    return walkers


def spread(log_like: LogLike, starts: Array, rng: np.random.Generator) -> Array:
    """Where walkers go from `starts`, in the unit cube, under a broader density. Tempering finds
    only its bulk; these follow the ridges that lead away from the starts.
    """
    points = ndtri(starts.clip(1e-9, 1 - 1e-9))
    mixture = Mixture.fit(points, np.ones((len(points), 1)), 1)
    walkers = Walkers(lambda p: log_like(ndtr(p)), points, log_like(ndtr(points)), mixture)
    visited = []
    for _ in range(SPREADING_STAGES):
        walkers.refit(walkers.points, walkers.values, SPREADING_COMPONENTS)
        for _ in range(MOVES):
            walkers.move(1, 1, rng, tune=True)
        visited.append(ndtr(walkers.points))
    return rng.permutation(np.vstack(visited[SETTLING_STAGES:]))


def _largest_rise(values: Array, most: float) -> float:
    rises = most * 0.85 ** np.arange(200)
    weights = np.exp(rises[:, None] * (values - values.max()))
    survival = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1) / len(values)
    return float(rises[np.argmax(survival >= SURVIVAL * survival[-1])])


def add_scouts(walkers: Walkers, count: int, rng: np.random.Generator) -> None:
    """Tempering can lose a narrow mode, which is light at low powers. So let independent chains
    climb from the prior, and enlist those that end somewhere good that the mixture misses.
    """
    dimensions = walkers.points.shape[1]
    points = rng.standard_normal((count, dimensions))
    values = walkers.log_like(points)
    shape = walkers.mixture.roots[walkers.mixture.weights.argmax()].T
    step = np.full((count, 1), 1 / np.linalg.norm(shape))
    for _ in range(SCOUT_STEPS * dimensions):
        proposed = points + step * (rng.standard_normal(points.shape) @ shape)
        proposed_values = walkers.log_like(proposed)
        gain = proposed_values + log_prior(proposed) - values - log_prior(points)
        accepted = gain > -rng.standard_exponential(count)
        points[accepted], values[accepted] = proposed[accepted], proposed_values[accepted]
        step *= np.exp(0.3 * (accepted[:, None] - 0.25))
    good = values > np.quantile(walkers.values, 0.01) - dimensions
    missed = walkers.excess(points, values) > walkers.excess(walkers.points, walkers.values).max()
    enlisted = np.flatnonzero(good & missed)
    if not len(enlisted):
        return
    replaced = rng.choice(len(walkers.values), len(enlisted), replace=False)
    walkers.points[replaced], walkers.values[replaced] = points[enlisted], values[enlisted]
    for point in points[enlisted[:MOST_SCOUT_COMPONENTS]]:
        walkers.mixture = walkers.mixture.with_component(point)
    for _ in range(4):
        walkers.move(1, 3, rng, tune=False)
        walkers.refit(walkers.points, walkers.values, 0)
