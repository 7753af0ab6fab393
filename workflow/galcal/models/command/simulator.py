"""Any program that reads a parameter file, and writes curves or a catalogue."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from galcal.errors import InputError
from galcal.models.base import Request, Simulator
from galcal.models.command.outputs import Outputs
from galcal.models.command.placeholders import Placeholders
from galcal.models.command.settings import CommandSettings
from galcal.models.command_line import search_path
from galcal.models.model_files import ModelFiles
from galcal.models.process import Runner, attempt_seed, node_faults
from galcal.problem.cosmology import Cosmology
from galcal.problem.statistics.output import Output
from galcal.settings import Override

REPLICATES = 8
SEED_STRIDE = 1000
"""Between the seeds of replicates: far from those that other studies and retries use."""
CATALOGUE_VERSION = 1
"""Raise this when a change here alters the tables made from a given catalogue."""


class CommandSimulator(Simulator):
    schema = CommandSettings

    def __init__(self, settings: CommandSettings, cache: Path) -> None:
        self.settings = settings
        self.label = settings.label or "command"
        self.time_limit = settings.time_limit
        self.keep_files, self.scratch = settings.keep_files, settings.scratch
        self._outputs = Outputs(settings)
        self._given = given = Placeholders(settings, self._outputs)
        self._command, self._template = given.command, given.template
        self._files = ModelFiles(self._command, settings.ignore)
        self.joint_snapshots = given.joint
        self.reads_redshift = given.follows_redshift or bool(settings.catalogue)
        self.subvolumes = range(settings.subvolumes)
        self.min_subvolumes = settings.subvolumes // 2 + 1
        # A replicate is numbered as a further subvolume, which the model may not have.
        self.replicates = REPLICATES if given.used & {"seed", "subvolume"} == {"seed"} else 0
        if self._template:
            self.best_fit_name = "best_fit" + (Path(self._template.name).suffix or ".txt")
        if catalogue := settings.catalogue:
            self.cosmology = Cosmology(omega_m=catalogue.omega_m, h=catalogue.h)
            self.volume = catalogue.volume
            self.column_units = {name: c.unit for name, c in catalogue.columns.items() if c.unit}

    @classmethod
    def complete(cls, given: dict[str, Any], folder: Path, site: dict[str, Any]) -> dict[str, Any]:
        return given | {"study_dir": folder}

    def identity(self) -> dict[str, Any]:
        settings, used = self.settings, self._given.used
        listed = (f"{path.name} {self._files.content(path)}" for path in settings.files)
        mapping = {"catalogue": {"columns": {"__all__": {"unit"}}}}
        chosen = {"output", "links", "catalogue"}
        optional = settings.model_dump(include=chosen, exclude=mapping, exclude_defaults=True) | {
            "template": self._template and self._template.identity(),
            "version": settings.catalogue and CATALOGUE_VERSION,
            "snapshots": used & {"snapshot", "snapshots"}
            and {str(number): z for number, z in self._given.listed.items()},
        }
        return {
            "kind": "command",
            "command": self._files.identity(),
            "files": sorted(listed),
            "seed": settings.seed if "seed" in used else None,
        } | {key: value for key, value in optional.items() if value}

    def surroundings(self) -> dict[str, Path | str]:
        folder, found = self.settings.study_dir, self._files.surroundings()
        paths = [folder / link for link in self.settings.links]
        if self._template:
            paths += [self._template.path, *self._template.named_paths(folder)]
        # What lies in the study's folder is watched already, file by file.
        outside = (
            path for path in paths if not Path(os.path.normpath(path)).is_relative_to(folder)
        )
        globs = [glob.rstrip("/") for glob in self.settings.ignore]
        return found | {str(p): p for p in outside if not any(map(p.match, filter(None, globs)))}

    def columns(self) -> frozenset[str]:
        if not self.settings.catalogue:
            return frozenset()
        given = {"weight", *self.settings.catalogue.columns}
        return frozenset(given | ({"specific_sfr"} if given >= {"sfr", "stellar_mass"} else set()))

    def nearest_snapshot(self, redshift: float) -> float:
        return self._given.nearest(redshift)

    def fiducial(self, overrides: Mapping[str, Override]) -> dict[str, float]:
        return {k: float(v) for k, v in self.settings.fiducial.items() if k not in overrides}

    def validate(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float],
    ) -> None:
        self._given.validate(ranges, overrides, redshifts)
        for name in sorted(ranges.keys() & overrides.keys()):
            raise InputError(f"overrides.{name} is also a parameter. Keep one of the two.")

    def require_installed(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        tables: frozenset[str],
    ) -> None:
        self._command.require_files()
        settings = self.settings
        paths = [("files", path) for path in settings.files]
        paths += [("links", settings.study_dir / link) for link in settings.links]
        for key, path in [*paths, ("redshift_list", settings.redshift_list)]:
            if isinstance(path, Path) and not path.exists():
                raise InputError(f"simulator.{key}: {path} does not exist.")

    def run(self, request: Request) -> list[Output]:
        settings, directory, seed = self.settings, request.directory, self.settings.seed
        if "seed" in self._given.used:
            seed = attempt_seed(seed + SEED_STRIDE * request.subvolume, request.attempt)
        redshifts = request.redshifts or (0.0,)
        values = self._given.values(directory, redshifts, request.subvolume, seed)
        each = [self._given.values(directory, [z], request.subvolume, seed) for z in redshifts]
        environment = {**os.environ, "PATH": search_path()}
        runner = Runner(directory, environment, request.log, self.time_limit)
        with node_faults(directory):
            settings.study_dir.stat()  # this node may not mount it
            if self._template:
                own = self._study_values(request.parameters, request.overrides)
                self._template.write(directory, values | own)
            else:
                content = json.dumps({**request.overrides, **request.parameters})
                Path(str(values["parameters"])).write_text(content)
            for link in settings.links:
                (directory / link).parent.mkdir(parents=True, exist_ok=True)
                (directory / link).symlink_to((settings.study_dir / link).resolve(strict=True))
            for snapshot in each:
                self._outputs.make_folders(directory, snapshot)
            runner.run("The command", self._given.arguments(values))
            return [self._outputs.read(request, one, seed, runner.last_words) for one in each]

    def best_fit_file(
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float] = (0.0,),
    ) -> str:
        """For a run of subvolume 0 that writes in the current folder."""
        if not self._template:
            return ""
        values = self._given.values(Path(), redshifts, 0, self.settings.seed)
        text = self._template.fill(values | self._study_values(parameters, overrides))
        return text.encode(errors="surrogateescape").decode(errors="replace")

    def _study_values(
        self, parameters: Mapping[str, float], overrides: Mapping[str, Override]
    ) -> dict[str, Override]:
        """A standard value that was written as an integer is one again."""
        standard = self.settings.fiducial
        values = {n: standard[n] if standard.get(n) == v else v for n, v in parameters.items()}
        whole = {name: value for name, value in parameters.items() if isinstance(value, int)}
        return {**standard, **overrides, **values, **whole}
