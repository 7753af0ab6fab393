"""Counts, redshift distributions and clustering of H-alpha + [NII] emitters in a survey."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from colossus.cosmology import cosmology as colossus
from colossus.lss.bias import haloBias

from galcal.arrays import Array
from galcal.problem.cosmology import Cosmology
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import Binned, Snapshots
from galcal.problem.statistics.relations import overlap
from galcal.problem.statistics.snapshots import TOLERANCE
from galcal.problem.statistics.tables import DENSITY, TABLES
from galcal.problem.survey import Survey, survey_counts
from galcal.report.analysis.fit import Fit, model_columns

_LUMINOSITY, _HALO_MASS = TABLES["halpha_nii_by_halo"].axes
_FLUX_FACTORS = 10 ** np.linspace(-0.3, 0.8, 12)
_universe = cache(Cosmology.for_colossus)
_Z_BIN = 0.1
_MASSES = 10 ** (_HALO_MASS.low + _HALO_MASS.step * (np.arange(_HALO_MASS.size + 2) - 0.5))


def forecast_tables(fit: Fit, models: list[Snapshots | None]) -> dict[str, pd.DataFrame]:
    snapshots, cosmology = fit.setup.all_snapshots, fit.setup.simulator.cosmology

    def over_models(
        measure: Callable[[Snapshots], Array], size: int, name: str
    ) -> dict[str, Array]:
        values = [measure(model) if model else np.full(size, np.nan) for model in models]
        return model_columns(np.array(values), name)

    def abundance(data: Observation, name: str) -> dict[str, Array]:
        measure = Binned(data, snapshots, cosmology.distances)
        return over_models(lambda model: measure(model)[0], len(data.x), name)

    parts: dict[str, list[pd.DataFrame]] = {"totals": [], "counts": [], "dndz": [], "bias": []}
    for name, survey in fit.setup.study.surveys.items():
        low, high = survey.z_range
        total = abundance(survey_counts(survey, [survey.flux_limit]), "per_deg2")
        published = survey.published or (np.nan, np.nan)
        limits = {"flux_limit_erg_s_cm2": survey.flux_limit, "z_low": low, "z_high": high}
        beside = {"published_low": published[0], "published_high": published[1]}
        beside_by = {"published_by": survey.published_by if survey.published else ""}
        fluxes = (survey.flux_limit * _FLUX_FACTORS).tolist()
        edges = np.linspace(low, high, max(1, round((high - low) / _Z_BIN)) + 1)
        centres = ((edges[1:] + edges[:-1]) / 2).tolist()
        dndz = Observation(
            statistic="halpha_dndz",
            x=centres,
            y=[],
            flux_limit=survey.flux_limit,
            bin_width=edges[1] - edges[0],
        )
        z = _spanning(snapshots, survey)
        hosts = partial(_hosts, redshifts=z, flux=survey.flux_limit, cosmology=cosmology)
        columns: dict[str, dict[str, Any]] = {
            "totals": limits | total | beside | beside_by,
            "counts": {"flux_erg_s_cm2": fluxes}
            | abundance(survey_counts(survey, fluxes), "per_deg2"),
            "dndz": {"z": centres} | abundance(dndz, "per_deg2_per_z"),
            "bias": {"z": z}
            | over_models(partial(hosts, 0), len(z), "bias")
            | over_models(partial(hosts, 1), len(z), "halo_msun_over_h"),
        }
        for kind, content in columns.items():
            parts[kind].append(pd.DataFrame({"survey": name} | content))
    return {
        f"forecast_{kind}": pd.concat(found, ignore_index=True) for kind, found in parts.items()
    }


def host_averages(table: Array, z: float, flux: float, cosmology: Cosmology) -> tuple[float, float]:
    """The mean Tinker et al. (2010) bias and virial mass (Msun/h) of the emitters' host haloes."""
    threshold = np.log10(flux * cosmology.distances.flux_sphere(np.array([z])) / 1e40)
    share = np.append(overlap(_LUMINOSITY, threshold, np.array([np.inf]))[0], 1)
    hosts = share @ table[DENSITY, 1:]
    if threshold[0] < _LUMINOSITY.low or not hosts.any():
        return np.nan, np.nan
    bias = np.average(_bias(z, cosmology), weights=hosts)
    return float(bias), float(np.average(_MASSES, weights=hosts))


@cache
def _bias(z: float, cosmology: Cosmology) -> Array:
    colossus.setCurrent(_universe(cosmology))
    return np.asarray(haloBias(_MASSES, z, mdef="vir", model="tinker10"))


def _hosts(
    which: int, model: Snapshots, redshifts: list[float], flux: float, cosmology: Cosmology
) -> Array:
    tables = [model[z]["halpha_nii_by_halo"] for z in redshifts]
    pairs = zip(tables, redshifts, strict=True)
    return np.array([host_averages(table, z, flux, cosmology)[which] for table, z in pairs])


def _spanning(snapshots: list[float], survey: Survey) -> list[float]:
    """The snapshots inside a survey, and the nearest beyond each end."""
    first = max(0, int(np.searchsorted(snapshots, survey.z_range[0] + TOLERANCE)) - 1)
    last = int(np.searchsorted(snapshots, survey.z_range[1] - TOLERANCE))
    return [z for z in snapshots[first : last + 1] if z > 0]
