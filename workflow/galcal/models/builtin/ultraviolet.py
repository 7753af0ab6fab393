"""Light at 1500 Angstrom, seen at several epochs around the snapshot.

Short bursts dominate it at high redshift, so one moment would catch few of them. Each epoch shows
every galaxy once, with its disc, its burst and the afterglow of earlier bursts together.
"""

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin import attenuation as dust
from galcal.models.builtin.constants import TINY, ULTRAVIOLET
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record
from galcal.models.builtin.starlight import Population, rebin


def with_epochs(
    stars: Population, edges: Array, epochs: Array, model: Record, extinction: Array
) -> Population:
    """The light that galaxies hold, from stars formed between `edges` of time before the snapshot.

    The ultraviolet is what gets out of the birth clouds, at each of `epochs` before the snapshot.
    """
    absorbed = dust.cloud_absorption(stars.metallicity, extinction)[:, None]
    escaping = stars.light - dust.still_in_clouds(stars, model).light * absorbed
    ultraviolet = stars._replace(light=escaping[..., ULTRAVIOLET:])
    light = [rebin(stars, edges)[..., :ULTRAVIOLET]]
    light += [rebin(ultraviolet, edges - epoch) for epoch in epochs]
    return Population(np.concatenate(light, axis=2, dtype=np.float32), stars.metallicity, edges)


@kernel
def glimpse(view: Record, galaxy: Record, epoch: int, weight: float) -> None:
    view.weight = weight
    view.disc = galaxy.disc_light[ULTRAVIOLET + epoch]
    view.bulge = galaxy.bulge_light[ULTRAVIOLET + epoch]
    view.burst = galaxy.burst_light[ULTRAVIOLET + epoch]
    view.cold_metals, view.burst_metals = galaxy.cold_metals, galaxy.burst_metals
    view.disc_radius, view.bulge_radius = galaxy.disc_radius, galaxy.bulge_radius


def magnitudes(views: Array, cos_i: Array, model: Record, extinction: Array) -> Array:
    """M_AB of GLIMPSE records, through their diffuse dust."""
    curve = extinction[[ULTRAVIOLET]].astype(np.float32)
    depth = dust.central_depth(views["cold_metals"], views["disc_radius"], model)
    size = dust.bulge_size(views["bulge_radius"], views["disc_radius"])
    light = views["disc"] * dust.disc_transmission(depth, curve, cos_i)[:, 0]
    light += views["bulge"] * dust.bulge_transmission(depth, curve, cos_i, size)[:, 0]
    active = np.flatnonzero(views["burst"])
    bursts = views.take(active)
    depth = dust.central_depth(bursts["burst_metals"], bursts["bulge_radius"], model)
    light[active] += bursts["burst"] * dust.disc_transmission(depth, curve, cos_i[active])[:, 0]
    return -2.5 * np.log10(light + TINY, dtype=float)
