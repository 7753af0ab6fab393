"""Which satellites merge, and when. This depends on the haloes alone, so it is worked out once."""

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.constants import GYR_PER_CROSSING
from galcal.models.builtin.records import INFALL, SATELLITE
from galcal.models.builtin.trees import Level

# A satellite this much lighter than its host would take several Hubble times to merge.
NEVER_MERGES = 300.0
ORBIT = np.dtype([("host", int), ("satellite", int), ("mass", float), ("merger_time", float)])


def merger_time(host: Array, satellite_mass: Array, rng: np.random.Generator) -> Array:
    """The dynamical friction time of Jiang et al. (2008), in Gyr, for a random circularity."""
    circularity = np.clip(rng.normal(0.5, 0.23, len(host)), 0.02, 1)
    ratio = host["mass"] / satellite_mass
    dynamical_time = GYR_PER_CROSSING * host["radius"] / host["velocity"]
    return dynamical_time * (0.9 * circularity**0.47 + 0.6) / 0.86 * ratio / np.log1p(ratio)


def follow(
    levels: list[Level], haloes: list[Array], times: Array, epochs: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """The SATELLITE records, the INFALL records and the satellite of each merger.

    The last two are in order of step and host. Also counts the mergers of each of `haloes`.
    Galaxies are seen at the end of each of the steps `epochs`, whose middle one is the snapshot.
    """
    snapshot = epochs[len(epochs) // 2]
    donors = [np.unique(level.donor) for level in levels]
    starts = np.cumsum([0, *map(len, donors)])
    satellites = np.zeros(starts[-1], SATELLITE)
    final_mass = _final_masses(levels[: snapshot + 1], haloes[snapshot]["mass"], rng)
    infalls, mergers = [], []
    orbits = np.zeros(0, ORBIT)
    lasting = np.zeros(len(satellites))
    for k in range(1, len(levels)):
        level, hosts, earlier = levels[k], haloes[k], haloes[k - 1]
        born = satellites[starts[k] : starts[k + 1]]
        born["branch"], born["first"] = earlier["branch"][donors[k]], k
        infall = np.zeros(len(level.host), INFALL)
        infall["satellite"] = starts[k] + np.searchsorted(donors[k], level.donor)
        infall["count"] = level.count
        infalls.append(infall)

        arrivals, copies = _arrivals(level, earlier, infall["satellite"], orbits)
        heir = np.full(len(earlier), -1)
        heir[level.main[level.main >= 0]] = np.flatnonzero(level.main >= 0)
        orbits["host"] = heir[orbits["host"]]
        orbits = orbits.compress(orbits["host"] >= 0)
        copies = np.append(np.ones(len(orbits), dtype=int), copies)
        orbits = np.concatenate([orbits, arrivals])

        settled = hosts["mass"][orbits["host"]] > NEVER_MERGES * orbits["mass"]
        staying = orbits.compress(settled)
        weight = copies[settled] * level.weight[staying["host"]]
        lasting += np.bincount(staying["satellite"], weight, len(satellites))
        if k <= snapshot:
            _add_survivors(satellites, staying, weight, final_mass[k], rng)
        orbits = np.repeat(orbits, np.where(settled, 0, copies))

        # The fit already allows for the host's growth, so a new formation leaves orbits alone.
        new = np.isnan(orbits["merger_time"])
        delay = merger_time(hosts.take(orbits["host"][new]), orbits["mass"][new], rng)
        orbits["merger_time"][new] = times[k] + delay
        orbits = orbits.take(np.argsort(orbits["host"], kind="stable"))
        merging = orbits["merger_time"] < times[k + 1]
        mergers.append(orbits["satellite"][merging])
        hosts["mergers"] = np.bincount(orbits["host"][merging], minlength=len(hosts))
        satellites["last"][mergers[-1]] = k
        orbits = orbits.compress(~merging)
        weight = level.weight[orbits["host"]]
        if k == snapshot:
            _add_survivors(satellites, orbits, weight, final_mass[k], rng)
        if k in epochs:
            sinking = np.bincount(orbits["satellite"], weight, len(satellites))
            satellites["epoch_weight"][:, np.searchsorted(epochs, k)] = lasting + sinking
    satellites["last"][satellites["epoch_weight"].any(axis=1)] = len(levels) - 1
    return satellites, np.concatenate(infalls), np.concatenate(mergers)


def _arrivals(level: Level, earlier: Array, satellite: Array, orbits: Array) -> tuple[Array, Array]:
    """The galaxies of infalling haloes, central and satellite, and how many copies of each."""
    centrals = np.zeros(len(level.host), ORBIT)
    centrals["host"], centrals["satellite"] = level.host, satellite
    centrals["mass"] = earlier["mass"][level.donor]
    held = np.bincount(orbits["host"], minlength=len(earlier))
    last, number = np.cumsum(held)[level.donor], held[level.donor]
    brought = orbits.take(np.repeat(last - np.cumsum(number), number) + np.arange(number.sum()))
    brought["host"] = np.repeat(level.host, number)
    arrivals = np.concatenate([centrals, brought])
    arrivals["merger_time"] = np.nan
    return arrivals, np.append(level.count, np.repeat(level.count, number))


def _draw(group: Array, weight: Array, rng: np.random.Generator) -> Array:
    """The index of one member of each group, drawn in proportion to its weight."""
    wait = rng.exponential(size=len(weight)) / weight
    shortest = np.full(group.max(initial=0) + 1, np.inf)
    np.minimum.at(shortest, group, wait)
    drawn = np.flatnonzero(wait == shortest[group])
    return drawn[np.argsort(group[drawn])]


def _final_masses(levels: list[Level], mass: Array, rng: np.random.Generator) -> list[Array]:
    """For each halo, the `mass` of the halo of the last level in which one of its copies ends."""
    masses = [mass]
    for level in levels[:0:-1]:
        heir = np.flatnonzero(level.main >= 0)
        descendant = np.append(heir, level.host)
        weight = level.weight[descendant] * np.append(np.ones(len(heir)), level.count)
        drawn = _draw(np.append(level.main[heir], level.donor), weight, rng)
        masses.append(masses[-1][descendant[drawn]])
    return masses[::-1]


def _add_survivors(
    satellites: Array, orbits: Array, weight: Array, final_mass: Array, rng: np.random.Generator
) -> None:
    """Add to the satellites' weights, keeping for each the host of one random copy."""
    added = np.bincount(orbits["satellite"], weight, len(satellites))
    satellites["weight"] += added
    drawn = orbits[_draw(orbits["satellite"], weight, rng)]
    index = drawn["satellite"]
    replace = rng.random(len(index)) * satellites["weight"][index] <= added[index]
    satellites["halo_mass"][index[replace]] = final_mass[drawn["host"][replace]]
