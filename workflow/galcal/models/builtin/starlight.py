"""The light of stars, summed from simple stellar populations as they form."""

import math
from typing import NamedTuple

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.jit import cached_kernel, kernel


class Population(NamedTuple):
    """Light per Msun formed, of shape (metallicity, age bin, band). Ages are in Gyr."""

    light: Array
    metallicity: Array
    age_edges: Array


def rebin(population: Population, edges: Array) -> Array:
    """The mean light between other edges of age. Stars of negative age give none."""
    within = np.clip(edges[:, None], population.age_edges[:-1], population.age_edges[1:])
    return (np.diff(within, axis=0) / np.diff(edges)[:, None]) @ population.light


@kernel
def add_light(
    light: Array,
    population: Population,
    metallicity: float,
    youngest: float,
    oldest: float,
    rate: float,
    decline: float,
) -> None:
    """Add the stars of ages between `youngest` and `oldest`.

    They formed at `rate` exp(`decline` age), in Msun/Gyr.
    """
    table, grid, edges = population
    z = len(grid) - 2
    while z > 0 and metallicity < grid[z]:
        z -= 1
    # Linear in sqrt(Z), which is close to log Z between neighbours and cheaper.
    low, high = math.sqrt(grid[z]), math.sqrt(grid[z + 1])
    richer = min(max((math.sqrt(metallicity) - low) / (high - low), 0.0), 1.0)
    for i in range(max(int(np.searchsorted(edges, youngest, side="right")) - 1, 0), len(edges) - 1):
        if edges[i] >= oldest:
            break
        young, old = max(edges[i], youngest), min(edges[i + 1], oldest)
        mass = rate * (old - young)
        if decline > 0:
            mass *= math.exp(decline * (young + old) / 2)
        poor, rich = np.float32(mass * (1 - richer)), np.float32(mass * richer)
        for band in range(len(light)):
            light[band] += poor * table[z, i, band] + rich * table[z + 1, i, band]


@cached_kernel
def recent_light(
    population: Population, metallicity: Array, duration: Array, rate: Array, decline: Array
) -> Array:
    """The light, of shape (rows, band), of star formation that has gone on for `duration`."""
    light = np.zeros((len(rate), population.light.shape[2]))
    for i in range(len(rate)):
        if rate[i] > 0:
            add_light(light[i], population, metallicity[i], 0.0, duration[i], rate[i], decline[i])
    return light
