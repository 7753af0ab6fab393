"""The built-in model as a simulator. The physics is imported only to prepare or run it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, ModelFailure, suggest
from galcal.files import digest, file_digest, locked
from galcal.models.base import Request, Simulator
from galcal.models.builtin.catalogues import COLUMNS, Catalogues
from galcal.models.builtin.parameters import PARAMETERS
from galcal.models.builtin.resolution import MAX_REDSHIFT, RESOLUTIONS
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.source import POPULATIONS, physics_digest
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import Table
from galcal.settings import Override

if TYPE_CHECKING:
    from galcal.models.builtin.forest import Forest

# Nominal, in (Mpc/h)^3: half a galaxy in it is about the weight of one bright starburst sample.
VOLUME = 2e7
_ROUGHER = {"high": "default", "default": "low"}
ROUGHER_COST = 0.1
"""Of a run at the next lower resolution. A stated cost keeps a search the same on any machine."""
_SAMPLED = frozenset({"halpha", "halpha_nii", "l850", "l870"})


class BuiltinSimulator(Simulator):
    schema = BuiltinSettings
    label = "built-in model"
    credit = "Simulator: built-in model (not GALFORM)"
    best_fit_name = "best_fit.input"
    memory_mb = 1500
    usual_seconds = 0.1
    volume = VOLUME
    replicates = 8

    def __init__(self, settings: BuiltinSettings, cache: Path) -> None:
        self.settings = settings
        self.cache = cache
        self._forests: dict[float, Forest] = {}

    @classmethod
    def usual_cheap(cls, given: dict[str, Any]) -> dict[str, Any] | None:
        rougher = _ROUGHER.get(BuiltinSettings.model_validate(given).resolution)
        return {"resolution": rougher, "cost": ROUGHER_COST} if rougher else None

    def identity(self) -> dict[str, Any]:
        return self.settings.model_dump() | {
            "cosmology": asdict(self.cosmology),
            "code": physics_digest(),
            "populations": file_digest(POPULATIONS),
        }

    def columns(self) -> frozenset[str]:
        return COLUMNS

    def fiducial(self, overrides: Mapping[str, Override]) -> dict[str, float]:
        return {name: parameter.fiducial for name, parameter in PARAMETERS.items()}

    def validate(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float],
    ) -> None:
        for name, (low, high) in ranges.items():
            if name not in PARAMETERS:
                raise InputError(
                    f"parameters.{name}: the built-in model has no such parameter. "
                    f"{suggest(name, PARAMETERS)}"
                )
            allowed = PARAMETERS[name]
            if not allowed.low <= low <= high <= allowed.high:
                raise InputError(
                    f"parameters.{name}: the built-in model accepts {allowed.low:g} to "
                    f"{allowed.high:g}, not {low:g} to {high:g}."
                )
        for name, value in overrides.items():
            if name != "nmf":
                raise InputError(f"overrides.{name}: the built-in model's only override is 'nmf'.")
            if isinstance(value, bool) or value not in (1, 2):
                raise InputError(
                    f"overrides.nmf: use 1 (one IMF) or 2 (a separate burst IMF), not {value!r}."
                )
        for redshift in redshifts:
            if not 0 <= redshift <= MAX_REDSHIFT:
                raise InputError(
                    f"snapshots: the built-in model covers redshifts 0 to {MAX_REDSHIFT:g}, "
                    f"not {redshift:g}."
                )

    def check_table(self, table: Table) -> None:
        sampled, others = table.columns & _SAMPLED, table.columns - _SAMPLED - {"halo_mass"}
        if sampled and others:
            raise InputError(
                f"the built-in model samples '{min(sampled)}' of starbursts apart from their "
                f"galaxies, so no statistic can combine it with '{min(others)}'."
            )

    def best_fit_file(
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float] = (0.0,),
    ) -> str:
        from galcal.models.galform.parameters import best_fit_file

        warning = "# Fitted with galcal's built-in model: in GALFORM, only a starting point.\n"
        return warning + best_fit_file(parameters, overrides)

    def is_prepared(self, redshifts: Sequence[float], subvolume: int = 0) -> bool:
        return all(self._path(redshift, subvolume).exists() for redshift in redshifts)

    def prepare(self, redshifts: Sequence[float], subvolume: int = 0) -> None:
        """Build the missing trees."""
        for redshift in redshifts:
            path = self._path(redshift, subvolume)
            if path.exists():
                continue
            with locked(path.with_suffix(".lock")):
                if not path.exists():
                    self._build(redshift, subvolume, path)

    def run(self, request: Request) -> list[Output]:
        seed, outputs = self.tree_seed(request.subvolume), []
        for redshift in request.redshifts:
            found = self.observe(request.parameters, request.overrides, redshift, request.subvolume)
            outputs.append(Output(found.fill(request.tables), VOLUME, seed, found.additive()))
        return outputs

    def tree_seed(self, subvolume: int) -> int:
        """The study's seed. Each replicate has a negative one, which no study can set."""
        if not 0 <= subvolume <= self.replicates:
            raise InputError(
                f"subvolume: the built-in model has 0 to {self.replicates}, not {subvolume}."
            )
        seed = self.settings.seed
        return -(seed * self.replicates + subvolume) if subvolume else seed

    def catalogues(
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        redshift: float,
        subvolume: int = 0,
    ) -> list[dict[str, Array]]:
        """Those of `run`: galaxies, moments in starbursts, and ultraviolet magnitudes."""
        return self.observe(parameters, overrides, redshift, subvolume).additive()

    def observe(
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        redshift: float,
        subvolume: int = 0,
    ) -> Catalogues:
        catalogues = self._observe(
            parameters, overrides, self.forest(redshift, subvolume), redshift
        )
        for catalogue in catalogues:
            for name, column in catalogue.items():
                if not np.isfinite(column).all():
                    raise ModelFailure(f"the built-in model's {name} is not finite at z={redshift}")
        return catalogues

    def forest(self, redshift: float, subvolume: int = 0) -> "Forest":
        """The trees of a snapshot, built if need be. Those of subvolume 0 stay in memory."""
        from galcal.models.builtin.forest import read_forest

        if subvolume == 0 and redshift in self._forests:
            return self._forests[redshift]
        self.prepare([redshift], subvolume)
        forest = read_forest(self._path(redshift, subvolume))
        if subvolume == 0:
            self._forests[redshift] = forest
        return forest

    def _path(self, redshift: float, subvolume: int) -> Path:
        trees = [self.settings.resolution, self.tree_seed(subvolume), float(redshift)]
        key = [*trees, asdict(self.cosmology), physics_digest()]
        return self.cache / f"trees-z{redshift:.2f}-{digest(key)}.h5"

    def _build(self, redshift: float, subvolume: int, path: Path) -> None:
        from galcal.models.builtin.build import build_forest
        from galcal.models.builtin.forest import write_forest

        resolution = RESOLUTIONS[self.settings.resolution]
        forest = build_forest(redshift, resolution, self.cosmology, self.tree_seed(subvolume))
        if subvolume == 0:
            self._observe(self.fiducial({}), {}, forest, redshift)  # so that jobs find it compiled
        write_forest(path, forest)

    def _observe(
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        forest: "Forest",
        redshift: float,
    ) -> Catalogues:
        from galcal.models.builtin.model import make_model, observe

        universal = overrides.get("nmf") == 1
        model = make_model(parameters, self.settings.disc_imf, universal_imf=universal)
        return observe(model, forest, redshift, self.cosmology.h)
