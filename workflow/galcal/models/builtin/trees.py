"""Merger trees that share their side branches. Masses are in Msun/h.

In these trees a halo's past depends only on its mass and time. So an infalling halo needs no tree
of its own: it takes the history of a halo of the same mass on another branch. A cluster's dwarf
satellites are then as well resolved as field dwarfs, at the cost of little more than one branch.
"""

from dataclasses import dataclass, field

import numpy as np
from colossus.cosmology import cosmology as colossus
from colossus.lss import mass_function

from galcal.arrays import Array
from galcal.models.builtin.branching import Variance, progenitors
from galcal.models.builtin.resolution import EARLY_REDSHIFT, LOCAL_REDSHIFT, Resolution

# Trees reach back to this redshift, and at least this far beyond their snapshot.
FIRST_REDSHIFT, SHORTEST_HISTORY = 20.0, 10.0
COLLAPSE_THRESHOLD = 1.686

# Relative numbers of trees per dex, against log10 of the root's mass. They follow each mass's share
# of the sampling error in local luminosity functions, and in H-alpha and sub-millimetre counts.
LOCAL_EFFORT = ((9.6, 10.4, 11.5, 11.8, 12.4, 12.9, 15.0), (0.04, 0.4, 0.45, 1, 1, 0.35, 0.2))
DISTANT_EFFORT = ((9.6, 10.7, 11.2, 11.6, 12.4, 13.0, 14.0), (0.015, 0.04, 0.25, 1, 1, 0.25, 0.06))
# Early on, the masses that matter change quickly, so this is against log10 of their dn/dlnM.
EARLY_EFFORT = ((-8.5, -7.0, -5.0, -2.5, -1.0, 1.0), (0.1, 0.4, 1, 1, 0.5, 0.1))


def _no_indices() -> Array:
    return np.zeros(0, dtype=int)


@dataclass
class Level:
    """The haloes of one step. Indices count within a level."""

    mass: Array
    weight: Array
    """Number density in (Mpc/h)^-3, of the halo and all its copies."""
    branch: Array
    main: Array = field(default_factory=_no_indices)
    """Each halo's main progenitor in the level before, or -1."""
    host: Array = field(default_factory=_no_indices)
    """Sorted. Halo `host` swallows `count` copies of halo `donor` of the level before."""
    donor: Array = field(default_factory=_no_indices)
    count: Array = field(default_factory=_no_indices)


def step_edges(redshift: float, resolution: Resolution) -> Array:
    """The redshifts between steps. Steps shorten towards the snapshot and run on past it."""
    shortest = resolution.shortest_step
    edges = list(np.log1p(redshift) + shortest * np.arange(-resolution.window, 1))
    while edges[-1] < np.log1p(max(FIRST_REDSHIFT, redshift + SHORTEST_HISTORY)):
        beyond_window = edges[-1] - np.log1p(redshift) - shortest * (resolution.window - 1)
        edges.append(edges[-1] + min(resolution.step, shortest + 0.1 * max(beyond_window, 0)))
    return np.expm1(edges[::-1])


def sheth_tormen(mass: Array, redshift: float) -> Array:
    """dn/dlnM in (Mpc/h)^-3."""
    return mass_function.massFunction(mass, redshift, model="sheth99", q_out="dndlnM")


def roots(snapshot: float, redshift: float, resolution: Resolution) -> Level:
    """Evenly spaced quantiles of the effort, weighted to give the mass function at `redshift`."""
    log_mass = np.linspace(np.log10(2 * resolution.halo_mass), 15.6, 1200)
    abundance = sheth_tormen(10**log_mass, redshift)
    if snapshot > EARLY_REDSHIFT:
        trees = resolution.early_trees
        effort = np.interp(np.log10(abundance + 1e-300), *EARLY_EFFORT)
    else:
        local = snapshot < LOCAL_REDSHIFT
        trees = resolution.local_trees if local else resolution.distant_trees
        effort = np.interp(log_mass, *(LOCAL_EFFORT if local else DISTANT_EFFORT))
        effort *= np.minimum(1, abundance / 1e-5) ** 0.3
    cumulative = np.cumsum(effort[abundance > 3e-9])
    quantiles = np.linspace(cumulative[0], cumulative[-1], trees + 1)
    edges = np.interp(quantiles, cumulative, log_mass[: len(cumulative)])
    mass = 10 ** ((edges[1:] + edges[:-1]) / 2)
    return Level(mass, sheth_tormen(mass, redshift) * np.diff(edges) * np.log(10), np.arange(trees))


def grow(
    universe: colossus.Cosmology,
    snapshot: float,
    redshifts: Array,
    resolution: Resolution,
    rng: np.random.Generator,
) -> list[Level]:
    """A level for each of the descending `redshifts`."""
    log_mass = np.linspace(np.log(1e7), np.log(1e16), 450)
    radius = np.cbrt(3 * np.exp(log_mass) / (4e9 * np.pi * universe.rho_m(0)))
    alpha = -universe.sigma(radius, derivative=True) / 3
    variance = Variance(log_mass, universe.sigma(radius), alpha)
    omega = COLLAPSE_THRESHOLD / universe.growthFactor(redshifts)
    levels = [roots(snapshot, redshifts[-1], resolution)]
    branches = len(levels[0].mass)
    for k in range(len(redshifts) - 1, 0, -1):
        level = levels[-1]
        lightest = np.maximum(resolution.halo_mass, resolution.mass_ratio * level.mass)
        found = progenitors(variance, level.mass, lightest, omega[k], omega[k - 1], rng)
        levels.append(_link(level, *found, branches, resolution.cell, rng))
        branches = max(branches, levels[-1].branch.max(initial=0) + 1)
    levels[-1].main = np.full(len(levels[-1].mass), -1)
    return levels[::-1]


def _link(
    level: Level,
    descendant: Array,
    mass: Array,
    branches: int,
    cell_width: float,
    rng: np.random.Generator,
) -> Level:
    """Make the level before `level` from its progenitors, and point `level` at it."""
    order = np.lexsort((-mass, descendant))
    descendant, mass = descendant[order], mass[order]
    is_main = np.diff(descendant, prepend=-1) > 0
    heir, host = descendant[is_main], descendant[~is_main]
    level.main = np.full(len(level.mass), -1)
    level.main[heir] = np.arange(len(heir))

    # Each cell of mass has one donor: a random main progenitor or, failing that, a new branch.
    cell = (np.log10(mass) / cell_width + rng.random()).astype(int)
    candidates = np.concatenate(
        [rng.permutation(np.flatnonzero(is_main)), np.flatnonzero(~is_main)]
    )
    cells, first = np.unique(cell[candidates], return_index=True)
    chosen = candidates[first]
    new = chosen[~is_main[chosen]]
    kept = np.concatenate([np.flatnonzero(is_main), new])
    place = np.zeros(len(mass), dtype=int)
    place[kept] = np.arange(len(kept))
    donor = place[chosen[np.searchsorted(cells, cell[~is_main])]]

    pairs, level.count = np.unique(host * len(kept) + donor, return_counts=True)
    level.host, level.donor = np.divmod(pairs, len(kept))
    weight = np.append(level.weight[heir], np.zeros(len(new)))
    weight += np.bincount(donor, level.weight[host], len(kept))
    return Level(mass[kept], weight, np.append(level.branch[heir], branches + np.arange(len(new))))
