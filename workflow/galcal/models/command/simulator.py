"""Any program that reads parameters as JSON and writes curves as a table."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from galcal.errors import InputError, ModelFailure
from galcal.models.base import Request, Simulator
from galcal.models.command.settings import CommandSettings
from galcal.models.command_line import CommandLine, search_path
from galcal.models.model_files import ModelFiles
from galcal.models.process import Runner, attempt_seed, node_faults
from galcal.problem.statistics.curves import read_curves
from galcal.problem.statistics.output import Output
from galcal.settings import Override

PLACEHOLDERS = ("parameters", "output", "study_dir", "seed", "redshift")


REPLICATES = 8
SEED_STRIDE = 1000
"""Between the seeds of replicates: far from those that other studies and retries use."""


class CommandSimulator(Simulator):
    schema = CommandSettings

    def __init__(self, settings: CommandSettings, cache: Path) -> None:
        self.settings = settings
        self.label = settings.label or "command"
        self.time_limit = settings.time_limit
        self._command = CommandLine(
            "simulator.command", settings.command, settings.study_dir, PLACEHOLDERS
        )
        self._files = ModelFiles(self._command, settings.ignore)
        self.reads_redshift = "redshift" in self._command.placeholders
        self.replicates = REPLICATES if "seed" in self._command.placeholders else 0

    @classmethod
    def complete(cls, given: dict[str, Any], folder: Path, site: dict[str, Any]) -> dict[str, Any]:
        return given | {"study_dir": folder}

    def identity(self) -> dict[str, Any]:
        listed = (f"{path.name} {self._files.content(path)}" for path in self.settings.files)
        return {
            "kind": "command",
            "command": self._files.identity(),
            "files": sorted(listed),
            "seed": self.settings.seed if self.replicates else None,
        }

    def surroundings(self) -> dict[str, Path | str]:
        return self._files.surroundings()

    def fiducial(self, overrides: Mapping[str, Override]) -> dict[str, float]:
        return {key: value for key, value in self.settings.fiducial.items() if key not in overrides}

    def validate(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float],
    ) -> None:
        if "parameters" not in self._command.placeholders:
            raise InputError("simulator.command must read {parameters}, or all runs are the same.")
        if len(redshifts) > 1 and not self.reads_redshift:
            raise InputError("simulator.command needs {redshift}, or all snapshots are the same.")
        for name in sorted(ranges.keys() & overrides.keys()):
            raise InputError(f"overrides.{name} is also a parameter. Keep one of the two.")

    def require_installed(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        tables: frozenset[str],
    ) -> None:
        self._command.require_files()
        for path in self.settings.files:
            if not path.exists():
                raise InputError(f"simulator.files: {path} does not exist.")

    def run(self, request: Request) -> list[Output]:
        seed = self.settings.seed
        if self.replicates:
            seed = attempt_seed(seed + SEED_STRIDE * request.subvolume, request.attempt)
        parameters, output = request.directory / "parameters.json", request.directory / "output.csv"
        (redshift,) = request.redshifts or (0.0,)
        arguments = self._command.arguments(
            {"parameters": parameters, "output": output, "seed": seed, "redshift": float(redshift)}
        )
        environment = {**os.environ, "PATH": search_path()}
        runner = Runner(request.directory, environment, request.log, self.time_limit)
        with node_faults(request.directory):
            self.settings.study_dir.stat()  # this node may not mount it
            parameters.write_text(json.dumps({**request.overrides, **request.parameters}))
            runner.run("The command", arguments)
            if not output.exists():
                raise ModelFailure(f"The command wrote no output.{runner.last_words}")
            try:
                curves = read_curves(output)
            except InputError as error:
                raise ModelFailure(str(error).replace(str(output), "The output")) from None
        return [Output(curves, volume=1.0, seed=seed)]
