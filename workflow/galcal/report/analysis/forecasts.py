"""Counts, redshift distributions and clustering of H-alpha + [NII] emitters in a survey."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from colossus.cosmology import cosmology as colossus
from colossus.lss.bias import haloBias

from galcal.arrays import Array
from galcal.problem.cosmology import Cosmology
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import Snapshots
from galcal.problem.statistics.relations import overlap
from galcal.problem.statistics.snapshots import TOLERANCE
from galcal.problem.statistics.tables import DENSITY, TABLES
from galcal.problem.survey import Survey, survey_counts
from galcal.report.analysis.predictions import Models

_LUMINOSITY, _HALO_MASS = TABLES["halpha_nii_by_halo"].axes
_FLUX_FACTORS = 10 ** np.linspace(-0.3, 0.8, 12)
_universe = cache(Cosmology.for_colossus)
_Z_BIN = 0.1
_LOG_MASS_EDGES = _HALO_MASS.low + _HALO_MASS.step * (np.arange(_HALO_MASS.size + 3) - 1)
_MASSES = 10 ** (_LOG_MASS_EDGES[:-1] + _HALO_MASS.step / 2)
_HOST_COLUMNS = ("bias", "halo_msun_over_h", "median_halo_msun_over_h")


def forecast_tables(models: Models) -> dict[str, pd.DataFrame]:
    kinds = {"totals": _totals, "counts": _counts, "dndz": _dndz, "bias": _bias_and_hosts}
    surveys, tables = models.fit.setup.study.surveys.items(), {}
    for kind, columns in kinds.items():
        parts = [pd.DataFrame({"survey": name} | columns(models, s)) for name, s in surveys]
        tables[f"forecast_{kind}"] = models.fit.marked(pd.concat(parts, ignore_index=True))
    return tables


def host_averages(table: Array, z: float, flux: float, cosmology: Cosmology) -> Array:
    """The emitters' mean Tinker et al. (2010) bias, and their hosts' mean and median virial mass.

    Masses are in Msun/h.
    """
    threshold = np.log10(flux * cosmology.distances.flux_sphere(np.array([z])) / 1e40)
    share = np.append(overlap(_LUMINOSITY, threshold, np.array([np.inf]))[0], 1)
    hosts = share @ table[DENSITY, 1:]
    if threshold[0] < _LUMINOSITY.low or not hosts.any():
        return np.full(len(_HOST_COLUMNS), np.nan)
    median = 10 ** np.interp(hosts.sum() / 2, np.append(0, np.cumsum(hosts)), _LOG_MASS_EDGES)
    return np.append(np.average([_bias(z, cosmology), _MASSES], axis=1, weights=hosts), median)


def _abundance(models: Models, data: Observation, name: str) -> dict[str, Any]:
    return models.spread(models.measure(data), len(data.x), name)


def _totals(models: Models, survey: Survey) -> dict[str, Any]:
    (low, high), published = survey.z_range, survey.published or (np.nan, np.nan)
    limits = {"flux_limit_erg_s_cm2": survey.flux_limit, "z_low": low, "z_high": high}
    total = _abundance(models, survey_counts(survey, [survey.flux_limit]), "per_deg2")
    beside = {"published_low": published[0], "published_high": published[1]}
    by = {"published_by": survey.published_by if survey.published else ""}
    return limits | total | beside | by


def _counts(models: Models, survey: Survey) -> dict[str, Any]:
    at = partial(survey_counts, survey)
    fluxes = models.covered(at, (survey.flux_limit * _FLUX_FACTORS).tolist())
    return {"flux_erg_s_cm2": fluxes} | _abundance(models, at(fluxes), "per_deg2")


def _dndz(models: Models, survey: Survey) -> dict[str, Any]:
    low, high = survey.z_range
    edges, width = np.linspace(low, high, max(1, round((high - low) / _Z_BIN)) + 1, retstep=True)

    def at(z: list[float]) -> Observation:
        limit = survey.flux_limit
        return Observation(statistic="halpha_dndz", x=z, y=[], flux_limit=limit, bin_width=width)

    z = models.covered(at, (edges[:-1] + width / 2).tolist())
    return {"z": z} | _abundance(models, at(z), "per_deg2_per_z")


def _bias_and_hosts(models: Models, survey: Survey) -> dict[str, Any]:
    setup = models.fit.setup
    redshifts, cosmology = _spanning(setup.all_snapshots, survey), setup.simulator.cosmology

    def hosts(which: int, model: Snapshots) -> Array:
        tables = ((model[z]["halpha_nii_by_halo"], z) for z in redshifts)
        return np.array([host_averages(*at, survey.flux_limit, cosmology)[which] for at in tables])

    columns: dict[str, Any] = {"z": redshifts}
    for which, name in enumerate(_HOST_COLUMNS):
        columns |= models.spread(partial(hosts, which), len(redshifts), name)
    return columns


@cache
def _bias(z: float, cosmology: Cosmology) -> Array:
    colossus.setCurrent(_universe(cosmology))
    return np.asarray(haloBias(_MASSES, z, mdef="vir", model="tinker10"))


def _spanning(snapshots: list[float], survey: Survey) -> list[float]:
    """The snapshots inside a survey, and the nearest beyond each end."""
    first = max(0, int(np.searchsorted(snapshots, survey.z_range[0] + TOLERANCE)) - 1)
    last = int(np.searchsorted(snapshots, survey.z_range[1] - TOLERANCE))
    return [z for z in snapshots[first : last + 1] if z > 0]
