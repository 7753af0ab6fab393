"""One run of the model on one forest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.bursts import PIECES, BurstLog
from galcal.models.builtin.evolution import evolve
from galcal.models.builtin.forest import Forest
from galcal.models.builtin.imf import Imf, named_imf, power_law_imf
from galcal.models.builtin.observables import Observer
from galcal.models.builtin.parameters import PARAMETERS
from galcal.models.builtin.records import BURST_SAMPLE, GALAXY, MODEL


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


def form_galaxies(model: Model, forest: Forest) -> tuple[Array, Array]:
    """A GALAXY for each of the forest's rows, and the BURST_SAMPLE records."""
    window = forest.steps[forest.steps["sampling"] > 0]
    # In each step a galaxy may end one burst and begin another. Unused room is never touched.
    room = 2 * (PIECES + 1) * (window["haloes"].sum() + len(window) * len(forest.satellites))
    log = BurstLog(np.empty(room, BURST_SAMPLE), np.zeros(1, dtype=np.int64))
    centrals = np.zeros(forest.haloes["branch"].max() + 1, GALAXY)
    satellites = np.zeros(len(forest.satellites), GALAXY)
    snapshot = np.zeros(len(forest.rows), GALAXY)
    stars = model.disc_imf.population, model.burst_imf.population
    evolve(forest, model.values, *stars, centrals, satellites, snapshot, log)
    return snapshot, log.samples[: log.used[0]]


def observe(model: Model, forest: Forest, redshift: float, h: float) -> list[dict[str, Array]]:
    """The catalogue of galaxies, and that of moments in starbursts."""
    galaxies, bursts = form_galaxies(model, forest)
    stars = model.disc_imf.population, model.burst_imf.population
    observer = Observer(model.values[0], *stars, forest.extinction, redshift, h)
    # NaN passes this test, and so is reported.
    exists = ~(galaxies["disc"] + galaxies["bulge"] <= 0)
    return [observer.galaxies(galaxies[exists], forest.rows[exists]), observer.bursts(bursts)]
