"""What a command and its template are told of a run, and whether that is enough for a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from galcal.errors import InputError
from galcal.models.command.outputs import Outputs
from galcal.models.command.settings import CommandSettings
from galcal.models.command.snapshots import nearest_number, read_snapshots, require_listed
from galcal.models.command.template import Template
from galcal.models.command_line import CommandLine
from galcal.settings import Override

_ONE, _ALL = {"redshift", "snapshot"}, {"redshifts", "snapshots", "snapshot_count"}
NAMES = {"parameters", "output", "directory", "study_dir", "seed", "subvolume", *_ONE, *_ALL}


class Placeholders:
    def __init__(self, settings: CommandSettings, outputs: Outputs) -> None:
        self._settings, self._outputs = settings, outputs
        self.template = Template(settings.template, settings.syntax) if settings.template else None
        self.listed = read_snapshots(settings.redshift_list)
        in_template = self.template.used & NAMES if self.template else set()
        folder = settings.study_dir
        self.command = CommandLine("simulator.command", settings.command, folder, sorted(NAMES))
        told = self.command.placeholders | in_template
        if not ("output" in told or settings.output != "output.csv" or self.template):
            raise InputError("simulator.command must write its result to {output}.")
        self._told = told | (outputs.files.used if "output" in told else set())
        self.used = told | outputs.used
        self.follows_redshift = bool(told & (_ONE | _ALL)) or outputs.by_snapshot
        self.joint = settings.joint_snapshots or False
        if settings.joint_snapshots is None:
            self.joint = outputs.by_snapshot and not self._told & _ONE

    def nearest(self, redshift: float) -> float:
        return self.listed[nearest_number(self.listed, redshift)] if self.listed else redshift

    def values(
        self, directory: Path, redshifts: Sequence[float], subvolume: int, seed: int
    ) -> dict[str, Override]:
        """Snapshots ascend in redshift. The first stands for all where one is asked for."""
        exact = [float(self.nearest(z)) for z in redshifts]
        numbers = [nearest_number(self.listed, z) if self.listed else 0 for z in exact]
        one = {"redshift": exact[0], "snapshot": numbers[0], "subvolume": subvolume}
        return {
            **one,
            "redshifts": [*exact],
            "snapshots": [*numbers],
            "snapshot_count": len(exact),
            "seed": seed,
            "study_dir": str(self._settings.study_dir),
            "directory": str(directory),
            "output": str(directory / self._outputs.files.fill(one)),
            "parameters": str(
                directory / (self.template.name if self.template else "parameters.json")
            ),
        }

    def arguments(self, values: Mapping[str, Override]) -> list[str]:
        """A list is one word, with commas."""
        words = {n: ",".join(map(str, v)) if isinstance(v, list) else v for n, v in values.items()}
        return self.command.arguments(words)

    def validate(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float],
    ) -> None:
        if self.template:
            self._check_template(self.template, ranges, overrides)
        elif "parameters" not in self.used:
            raise InputError("simulator.command must read {parameters}, or all runs are the same.")
        if "output" in self._told and self._outputs.files.is_wild:
            raise InputError(
                "simulator.output matches many names, so use {directory}, not {output}."
            )
        if self._settings.subvolumes > 1 and not self._told & {"subvolume", "seed"}:
            raise InputError(
                "simulator.subvolumes needs {subvolume} or {seed}, or all are the same."
            )
        self._check_snapshots(redshifts)

    def _check_template(
        self,
        template: Template,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
    ) -> None:
        standard = self._settings.fiducial
        given = dict.fromkeys(ranges, "parameters") | dict.fromkeys(overrides, "overrides")
        for name in sorted(NAMES & {*given, *standard}):
            key = given.get(name, "simulator.fiducial")
            raise InputError(f"{key}.{name}: galcal fills in {{{{{name}}}}}. Use another name.")
        template.check(given, [*given, *standard, *sorted(NAMES)])
        template.fill({**overrides, "study_dir": str(self._settings.study_dir)})
        if any(word.file and word.file.samefile(template.path) for word in self.command.words()):
            raise InputError("simulator.command names the unfilled template. Write {parameters}.")
        if template.name in (*map(str, map(Path, self._settings.links)), self._settings.output):
            raise InputError(
                f"simulator: the filled template is {template.name}; so is another file."
            )

    def _check_snapshots(self, redshifts: Sequence[float]) -> None:
        if self.used & {"snapshot", "snapshots"} and not self._settings.redshift_list:
            raise InputError("simulator.redshift_list must give the number of each {snapshot}.")
        if self.listed:
            require_listed(self.listed, redshifts)
        if self.joint and self._told & _ONE:
            raise InputError("simulator.joint_snapshots needs {redshifts} or {snapshots}, not one.")
        if self.joint and not self._outputs.by_snapshot:
            raise InputError(
                "simulator.joint_snapshots: snapshots cannot be told apart. Put {redshift} or "
                "{snapshot} in `output` or `catalogue.group`, or set `catalogue.redshift`."
            )
        if self.follows_redshift or len(self.listed) == 1:
            return
        if len(redshifts) > 1:
            raise InputError("simulator.command needs {redshift}, or all snapshots are the same.")
        if self._settings.catalogue and (any(redshifts) or self.listed):
            raise InputError(
                "simulator.command needs {redshift}, or the catalogue is taken to be at z = 0. "
                "If it is always at another, say so: `redshift_list: {0: 2.0}`."
            )
