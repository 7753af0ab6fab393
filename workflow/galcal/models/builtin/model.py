"""One run of the model on one forest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.attenuation import inclinations
from galcal.models.builtin.bursts import PIECES, BurstLog
from galcal.models.builtin.catalogues import Catalogues
from galcal.models.builtin.constants import EPOCHS
from galcal.models.builtin.evolution import evolve
from galcal.models.builtin.forest import Forest
from galcal.models.builtin.imf import Imf, named_imf, power_law_imf
from galcal.models.builtin.observables import Observer
from galcal.models.builtin.parameters import PARAMETERS
from galcal.models.builtin.records import BURST_SAMPLE, GALAXY, GLIMPSE, MODEL
from galcal.models.builtin.ultraviolet import with_epochs


class Model(NamedTuple):
    values: Array
    """One MODEL record."""
    disc_imf: Imf
    burst_imf: Imf


def make_model(parameters: Mapping[str, float], disc_imf: str, *, universal_imf: bool) -> Model:
    disc = named_imf(disc_imf)
    burst = disc if universal_imf else power_law_imf(parameters["imf_slope"])
    values = [parameters[name] for name in PARAMETERS]
    values += [disc.recycled, disc.metal_yield, burst.recycled, burst.metal_yield]
    return Model(np.array([tuple(values)], MODEL), disc, burst)


class Formed(NamedTuple):
    galaxies: Array
    """A GALAXY for each of the forest's rows."""
    bursts: Array
    """BURST_SAMPLE records."""
    glimpses: Array
    """GLIMPSE records of all epochs."""
    snapshot_glimpses: Array
    """Those of the forest's rows."""


def form_galaxies(model: Model, forest: Forest) -> Formed:
    steps = forest.steps
    window, epochs = steps[steps["sampling"] > 0], steps[steps["epoch"] >= 0]
    # In each step a galaxy may end one burst and begin another. Unused room is never touched.
    room = 2 * (PIECES + 1) * (window["haloes"].sum() + len(window) * len(forest.satellites))
    log = BurstLog(np.empty(room, BURST_SAMPLE), np.zeros(1, dtype=np.int64))
    centrals = np.zeros(forest.haloes["branch"].max() + 1, GALAXY)
    satellites = np.zeros(len(forest.satellites), GALAXY)
    snapshot = np.zeros(len(forest.rows), GALAXY)
    seen = np.cumsum(epochs["haloes"] + np.count_nonzero(forest.satellites["epoch_weight"], axis=0))
    glimpses = np.zeros(seen[-1], GLIMPSE)

    # Discs form stars steadily throughout a step. Bursts need the ages that each epoch resolves.
    step_edges = np.append(steps["end"][::-1], steps["start"][0])
    ages = model.burst_imf.population.age_edges
    young = epochs["end"][:, None] + ages[ages < window["start"][0]]
    view = epochs["end"], model.values[0], forest.extinction
    discs = with_epochs(model.disc_imf.population, step_edges, *view)
    bursts = with_epochs(model.burst_imf.population, np.union1d(young, ages), *view)

    evolve(forest, model.values, discs, bursts, centrals, satellites, snapshot, glimpses, log)
    return Formed(
        snapshot, log.samples[: log.used[0]], glimpses, np.split(glimpses, seen)[EPOCHS // 2]
    )


def observe(model: Model, forest: Forest, redshift: float, h: float) -> Catalogues:
    formed = form_galaxies(model, forest)
    stars = model.disc_imf.population, model.burst_imf.population
    observer = Observer(model.values[0], *stars, forest.extinction, redshift, h)
    # NaN passes this test, and so is reported.
    exists = ~(formed.galaxies["disc"] + formed.galaxies["bulge"] <= 0)
    rows, last_step = (
        forest.rows.compress(exists),
        forest.steps["start"][forest.steps["end"] == 0].item(),
    )
    galaxies = observer.galaxies(formed.galaxies.compress(exists), rows, last_step)
    at_snapshot = formed.snapshot_glimpses.compress(exists)
    galaxies["mag_uv"] = observer.mag_uv(at_snapshot, rows["cos_inclination"])

    views = formed.glimpses
    cos_i = inclinations(len(views), forest.rows["cos_inclination"][0]).astype(np.float32)
    ultraviolet = {
        "weight": views["weight"].astype(float) / EPOCHS,
        "mag_uv": observer.mag_uv(views, cos_i),
    }
    return Catalogues(galaxies, observer.bursts(formed.bursts), ultraviolet)
