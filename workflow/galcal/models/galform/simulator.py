"""The real GALFORM, driven through its binaries."""

import os
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from galcal.document import anchored, validated
from galcal.errors import InputError
from galcal.files import digest
from galcal.models.base import Request, Simulator
from galcal.models.checks import Check
from galcal.models.command.finite import finite_histograms
from galcal.models.folders import MOST_FILES, files_in
from galcal.models.galform import parameters as names
from galcal.models.galform.catalogue import (
    SUBMM_COLUMNS,
    UNITS,
    columns_from,
    requested,
    to_catalogue,
)
from galcal.models.galform.imf import BurstImf
from galcal.models.galform.parameter_file import edit, lower_keys
from galcal.models.galform.parameters import best_fit_file
from galcal.models.galform.settings import GalformSettings, Properties
from galcal.models.galform.site import Site
from galcal.models.galform.snapshots import match_snapshots, nearest_redshift
from galcal.models.process import node_faults
from galcal.problem.cosmology import Cosmology
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import tables_from
from galcal.settings import Override

VERSION = 1
"""Raise this when a change to the adapter alters the tables of a given GALFORM run."""
MOST_REPLICATES = 8
_SIMULATION = {"volume", "omega_m", "omega_b", "h", "sigma8"}


class GalformSimulator(Simulator):
    schema = GalformSettings
    label = "GALFORM"
    memory_mb = 4000
    best_fit_name = "best_fit.input"
    column_units = UNITS

    def __init__(self, settings: GalformSettings, cache: Path) -> None:
        self.settings = settings
        self.site = Site(settings)
        self.imf = BurstImf(settings, cache)
        self.cosmology = Cosmology(settings.omega_m, settings.omega_b, settings.h, settings.sigma8)
        self.volume = settings.volume
        self.subvolumes = range(settings.subvolumes)
        self.min_subvolumes = settings.min_subvolumes or settings.subvolumes // 2 + 1
        self.joint_snapshots = settings.joint_snapshots
        self.keep_files = settings.keep_files
        self.scratch = settings.scratch
        self.time_limit = settings.time_limit

    @property
    def replicates(self) -> int:  # type: ignore[override]
        """Other subvolumes, as far as the trees have them."""
        size = len(self.subvolumes)
        ends = ((number + 2) * size - 1 for number in range(MOST_REPLICATES))
        return len(list(takewhile(self.site.has_subvolume, ends)))

    @classmethod
    def complete(cls, given: dict[str, Any], folder: Path, site: dict[str, Any]) -> dict[str, Any]:
        own = {"kind": "galform"} | (site.get("galform") or {})
        if isinstance(own.get("scratch"), str):
            own["scratch"] = os.path.expandvars(own["scratch"])
        settings = anchored(validated(GalformSettings, own, "config: galform"), Path.cwd())
        return settings.model_dump(include=set(own)) | given

    @classmethod
    def usual_cheap(cls, given: dict[str, Any]) -> dict[str, Any] | None:
        several = GalformSettings.model_validate(given).subvolumes > 2
        return {"subvolumes": 1} if several else None

    def surroundings(self) -> dict[str, Path | str]:
        return {
            f"{name}/{file.relative_to(folder)}": file
            for name, folder in self.site.data_folders().items()
            for file in islice(files_in(folder), MOST_FILES)
        }

    def identity(self) -> dict[str, Any]:
        settings = self.settings
        replaced = {*names.RESERVED, *lower_keys(self.site.simulation_keys()), "stellar_pop_dir"}
        base = {k: v for k, v in lower_keys(self.site.base_keys()).items() if k not in replaced}
        if settings.seed is not None:
            base["iseed"] = float(settings.seed)
        dust = settings.dust.model_dump(exclude={"dustfile", "emdustfile"})
        return {
            "kind": "galform",
            "version": VERSION,
            "files": self.site.identity(),
            "base": digest(base),
            "simulation": settings.model_dump(include=_SIMULATION),
            "dust": {name: float(value) for name, value in dust.items()},
            "imf": self.imf.identity(),
            # Dropping or restoring a property only removes or adds tables. So does naming the
            # sub-mm unit, since no run passes the plausibility check under two of the names.
            "renamed": settings.properties.model_dump(exclude_defaults=True, exclude_none=True),
            "submm_factor": settings.submm_unit if names.is_number(settings.submm_unit) else None,
            "submm_redshift_power": settings.submm_redshift_power,
        }

    def nearest_snapshot(self, redshift: float) -> float:
        return nearest_redshift(redshift, self.settings.redshift_list)

    def columns(self) -> frozenset[str]:
        return frozenset(columns_from(requested(self.settings)))

    def fiducial(self, overrides: Mapping[str, Override]) -> dict[str, float]:
        return names.fiducial(self.site.base_keys(), overrides)

    def validate(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float],
    ) -> None:
        base = self.site.base_keys()
        names.check_names(ranges, overrides, base)
        edit("", self.site.simulation_keys())
        if len(set(ranges.get("imf_slope", ()))) > 1:
            if names.is_universal(base, overrides):
                raise InputError("parameters.imf_slope has no effect with nmf = 1. Fix it.")
            for key in sorted(lower_keys({**overrides, **dict.fromkeys(ranges, 0)})):
                if key in names.IMF_KEYS:
                    raise InputError(f"parameters.imf_slope sets {key}, so the study cannot.")
        redshift_list = self.settings.redshift_list
        if redshift_list is None or redshift_list.exists():
            match_snapshots(redshifts, redshift_list)

    def require_installed(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        tables: frozenset[str],
    ) -> None:
        """Every problem is listed at once."""
        problems = [f"{c.name}: {c.detail}" for c in self.site.path_checks() if not c.ok]
        problems += self.site.physics_problems(overrides)
        problems += self._table_problems(tables - self.tables())
        base = self.site.base_keys()
        if not names.is_universal(base, overrides):
            slope = self.fiducial(overrides)["imf_slope"]
            low, high = ranges.get("imf_slope", (slope, slope))
            try:
                self.imf.require(low, high, lower_keys(base) | lower_keys(overrides))
            except InputError as error:
                problems.append(str(error))
        if problems:
            raise InputError("\n  ".join(["GALFORM cannot run this study yet:", *problems]))

    def run(self, request: Request) -> list[Output]:
        from galcal.models.galform.chain import Chain

        with node_faults(request.directory):
            chain = Chain(self.site, self.imf, request)
            chain.form_galaxies()
            chain.read_keys_back()
            chain.average_clouds()
            outputs = []
            for redshift in chain.redshifts:
                raw = chain.sample_what_exists(redshift, chain.quantities)
                galaxies = to_catalogue(raw, self.settings, redshift)
                tables = finite_histograms(galaxies, request.tables, request.log)
                outputs.append(Output(tables, self.settings.volume, chain.seed, [galaxies]))
        return outputs

    def best_fit_file(
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float] = (0.0,),
    ) -> str:
        """The base file with these values, this site's keys and the slope's IMF."""
        keys = self.site.simulation_keys()
        if self.settings.seed is not None:
            keys["ISEED"] = self.settings.seed
        if "imf_slope" in parameters and not names.is_universal(self.site.base_keys(), overrides):
            keys |= self.imf.keys(parameters["imf_slope"], run=None)
            parameters = {**parameters, "imf_slope": self.imf.slope_run(parameters["imf_slope"])}
        return best_fit_file(parameters, overrides, edit(self.site.base_text(), keys))

    def site_checks(self, redshifts: Sequence[float]) -> list[Check]:
        from galcal.models.galform.check import site_checks

        return site_checks(self, redshifts)

    def first_run_checks(self, request: Request) -> list[Check]:
        from galcal.models.galform.check import first_run_checks

        return first_run_checks(self, request)

    def _table_problems(self, missing: frozenset[str]) -> list[str]:
        problems = []
        if not self.settings.submm_unit and missing & tables_from(SUBMM_COLUMNS):
            missing -= tables_from(SUBMM_COLUMNS)
            problems.append(
                "submm_unit: is not set, and the study has sub-mm data. The unit of GALFORM's dust "
                "emission is unverified; the first-run check of `galcal check` shows which fits."
            )
        if missing:
            unset = [q for q in Properties.model_fields if not getattr(self.settings.properties, q)]
            problems.append(
                f"properties: the study needs the tables {', '.join(sorted(missing))}, "
                f"but these are null: {', '.join(unset)}."
            )
        return problems
