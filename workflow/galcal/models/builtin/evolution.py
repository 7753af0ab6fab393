"""The order in which the processes act, step by step through a forest."""

import math

from galcal.arrays import Array
from galcal.models.builtin.bursts import BurstLog, advance_burst
from galcal.models.builtin.cooling import cool
from galcal.models.builtin.feedback import mass_loading, reincorporate, returning_fractions
from galcal.models.builtin.forest import Forest
from galcal.models.builtin.jit import cached_kernel, kernel
from galcal.models.builtin.records import Record
from galcal.models.builtin.sizes import bulge_mass, disc_mass, size_bulge, size_disc
from galcal.models.builtin.spheroids import collapse_disc, is_unstable, merge
from galcal.models.builtin.star_formation import form_stars
from galcal.models.builtin.starlight import Population
from galcal.models.builtin.ultraviolet import glimpse


@kernel
def _has_gas(galaxy: Record) -> bool:
    """Whether the disc has enough gas for its star formation to matter."""
    return galaxy.cold > 1e3 + 1e-4 * (galaxy.disc + galaxy.bulge)


@cached_kernel
def evolve(
    forest: Forest,
    models: Array,
    disc_stars: Population,
    burst_stars: Population,
    centrals: Array,
    satellites: Array,
    snapshot: Array,
    glimpses: Array,
    log: BurstLog,
) -> None:
    """Fill `snapshot` with a GALAXY for each of the forest's rows, `glimpses` and `log`.

    The populations hold light against time before the snapshot, as galaxies store it.
    `models` holds one MODEL. `centrals` and `satellites` start as zeroed GALAXY records, one for
    each of the forest's branches and satellites.
    """
    model = models[0]
    steps, haloes, histories, infalls, mergers, _, _ = forest
    first_halo = born = infall = merger = seen = 0
    for k in range(len(steps)):
        step = steps[k]
        last_halo = first_halo + step.haloes

        newborn = born
        while born < len(histories) and histories[born].first == k:
            satellites[born] = centrals[histories[born].branch]
            born += 1
        for i in range(first_halo, last_halo):
            for _ in range(haloes[i].infalls):
                arrival = infalls[infall]
                _take_halo_gas(
                    centrals[haloes[i].branch], satellites[arrival.satellite], arrival.count
                )
                infall += 1
        for i in range(newborn, born):
            _strip(satellites[i])

        for i in range(born):
            galaxy, history = satellites[i], histories[i]
            galaxy.formed = 0.0
            if history.last >= k and _has_gas(galaxy):
                form_stars(galaxy, 0.0, 0.0, 0.0, step, model, disc_stars)
            else:
                galaxy.disc_sfr = 0.0
            if history.last >= k and galaxy.burst > 0:
                watch = (history.weight * step.sampling, history.halo_mass, 0.5)
                advance_burst(galaxy, step.start, step.end, model, burst_stars, log, watch)

        for i in range(first_halo, last_halo):
            halo = haloes[i]
            galaxy = centrals[halo.branch]
            galaxy.formed = 0.0
            _grow_disc(galaxy, halo, step, model, disc_stars)
            # Mergers and instabilities happen at the halo's own moment within the step.
            moment = step.start + halo.phase * (step.end - step.start)
            watch = (halo.weight * step.sampling, halo.mass, 64 * halo.phase % 1)
            if galaxy.burst > 0:
                advance_burst(galaxy, step.start, moment, model, burst_stars, log, watch)
            for _ in range(halo.mergers):
                merge(galaxy, satellites[mergers[merger]], halo, model)
                merger += 1
            if halo.mergers:
                _resize(galaxy, halo)
            if is_unstable(galaxy, model):
                collapse_disc(galaxy, halo, model)
            if galaxy.burst > 0:
                advance_burst(galaxy, moment, step.end, model, burst_stars, log, watch)

        if step.epoch >= 0:
            for i in range(first_halo, last_halo):
                glimpse(glimpses[seen], centrals[haloes[i].branch], step.epoch, haloes[i].weight)
                seen += 1
            for i in range(born):
                weight = histories[i].epoch_weight[step.epoch]
                if weight > 0:
                    glimpse(glimpses[seen], satellites[i], step.epoch, weight)
                    seen += 1
        if step.end == 0:
            for i in range(first_halo, last_halo):
                snapshot[i - first_halo] = centrals[haloes[i].branch]
            row = last_halo - first_halo
            for i in range(born):
                if histories[i].weight > 0:
                    snapshot[row] = satellites[i]
                    row += 1
        first_halo = last_halo


@kernel
def _take_halo_gas(host: Record, infalling: Record, count: int) -> None:
    host.hot += count * infalling.hot
    host.hot_metals += count * infalling.hot_metals
    host.ejected += count * infalling.ejected
    host.ejected_metals += count * infalling.ejected_metals


@kernel
def _strip(satellite: Record) -> None:
    satellite.hot = satellite.hot_metals = satellite.ejected = satellite.ejected_metals = 0.0


@kernel
def _resize(galaxy: Record, halo: Record) -> None:
    if bulge_mass(galaxy) > 0:
        size_bulge(galaxy, halo)
    if disc_mass(galaxy) > 0:
        size_disc(galaxy, halo, disc_mass(galaxy))


@kernel
def _grow_disc(
    galaxy: Record, halo: Record, step: Record, model: Record, population: Population
) -> None:
    """One step of the cycle of gas: return, cooling, star formation and ejection."""
    dt = step.start - step.end
    galaxy.hot += halo.baryons
    if halo.formed:
        galaxy.cooled = galaxy.reached = 0.0
    earlier, during = returning_fractions(halo, model, dt)
    reincorporate(galaxy, earlier * galaxy.ejected, earlier * galaxy.ejected_metals)
    accreted, metals, j = cool(galaxy, halo, model, dt)

    before = disc_mass(galaxy)
    if accreted > 4 * before:
        # A disc that is all but new needs a size before it can form stars.
        galaxy.disc_j = j
        kept = accreted / (2 + 2 * mass_loading(halo.velocity, model.vhotdisk, model))
        size_disc(galaxy, halo, before + kept)
    if accreted > 0:
        accreted = form_stars(galaxy, accreted, metals, during, step, model, population)
        # Ejected gas leaves with the disc's mean j, so accreted gas dilutes what was there.
        memory = math.exp(-2 * accreted / (before + disc_mass(galaxy)))
        galaxy.disc_j = j + (galaxy.disc_j - j) * memory
    elif _has_gas(galaxy):
        ejected, ejected_metals = galaxy.ejected, galaxy.ejected_metals
        form_stars(galaxy, 0.0, 0.0, 0.0, step, model, population)
        ejected, ejected_metals = galaxy.ejected - ejected, galaxy.ejected_metals - ejected_metals
        reincorporate(galaxy, during * ejected, during * ejected_metals)
    else:
        galaxy.disc_sfr = 0.0
    _resize(galaxy, halo)
