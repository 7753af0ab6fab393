"""Run one parameter set outside the campaign, and keep all that it makes."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from galcal import __version__
from galcal.campaign import run_files
from galcal.campaign.setup import Setup
from galcal.campaign.single_choice import Choice
from galcal.errors import InputError, ModelFailure
from galcal.files import write_json
from galcal.models.base import ATTEMPTS, Request
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import TABLES
from galcal.store.runfile import combine


@dataclass(frozen=True)
class SingleRun:
    """Nothing is read from the run store or added to it."""

    setup: Setup
    choice: Choice
    redshifts: Sequence[float]
    folder: Path

    def make(self, threads: int) -> list[str]:
        """Fill the folder, `run.json` last. Returns what the user should know of the result."""
        simulator = self.setup.simulator
        self._check()
        try:
            self.folder.mkdir(parents=True)
        except FileExistsError:
            raise InputError(f"{self.folder} exists, and is never overwritten.") from None
        groups = [self.redshifts] if simulator.joint_snapshots else [[z] for z in self.redshifts]
        pieces = [(group, number) for group in groups for number in simulator.subvolumes]
        with ThreadPoolExecutor(threads) as pool:
            outcomes = list(pool.map(lambda piece: self._piece(*piece), pieces))
        if not any((self.folder / "model").iterdir()):
            (self.folder / "model").rmdir()
        notes = [*self.choice.notes, *(each for each in outcomes if isinstance(each, str))]
        outputs: dict[float, dict[int, Output]] = {z: {} for z in self.redshifts}
        for (group, number), made in zip(pieces, outcomes, strict=True):
            for redshift, output in () if isinstance(made, str) else zip(group, made, strict=True):
                outputs[redshift][number] = output
        if min(map(len, outputs.values())) < simulator.min_subvolumes:
            raise InputError("\n".join(each for each in outcomes if isinstance(each, str)))
        run = {z: combine(_common(list(each.values()))) for z, each in outputs.items()}
        notes += run_files.write_statistics(self.folder, self.setup, run)
        self._describe(outputs, notes)
        return notes

    def _check(self) -> None:
        simulator, choice = self.setup.simulator, self.choice
        if self.setup.full.frozen.identity.get("kind") == "imported":
            raise InputError("simulator: galcal cannot run the model behind imported runs.")
        if any(self.redshifts) and not simulator.reads_redshift:
            raise InputError("--snapshots: this model is not told a redshift.")
        tables = self.setup.full.tables & {*TABLES}
        simulator.validate(choice.ranges, choice.overrides, self.redshifts)
        simulator.require_installed(choice.ranges, choice.overrides, tables)

    def _piece(self, redshifts: Sequence[float], subvolume: int) -> list[Output] | str:
        """Its outputs without their catalogues, which are on disk; or why it failed."""
        simulator, choice = self.setup.simulator, self.choice
        name = f"z{redshifts[0]:g}_" * (not simulator.joint_snapshots) + f"v{subvolume}"
        models = (self.folder / "model").absolute()
        log, tables = models / f"{name}.log", self.setup.full.histograms
        simulator.prepare(redshifts, subvolume)
        for attempt in range(ATTEMPTS):
            (directory := models / name).mkdir(parents=True)
            where = redshifts, subvolume, attempt, directory, log
            try:
                outputs = simulator.run(
                    Request(choice.parameters, choice.overrides, *where, tables)
                )
            except ModelFailure as failure:
                reason = f"{name} failed: {failure} Its files and log are in {models}."
                directory.rename(models / f"{name}_failed{attempt + 1}")
                continue
            if not any(directory.iterdir()):
                directory.rmdir()
            for redshift, output in zip(redshifts, outputs, strict=True):
                run_files.write_catalogues(self.folder, self.setup, redshift, subvolume, output)
            return [replace(output, catalogues=()) for output in outputs]
        return reason

    def _describe(self, outputs: Mapping[float, Mapping[int, Output]], notes: list[str]) -> None:
        setup, choice = self.setup, self.choice
        made = [
            {"redshift": redshift, "subvolume": number, "seed": output.seed}
            for redshift, each in outputs.items()
            for number, output in each.items()
        ]
        description = {
            "galcal": __version__,
            "study": setup.study.name,
            "variant": choice.variant,
            "origin": choice.origin,
            "credit": setup.simulator.credit,
            "parameters": choice.parameters,
            "overrides": choice.overrides,
            "simulator": setup.study.simulator.model_dump(mode="json"),
            "runs": made,
            "notes": notes,
        }
        write_json(self.folder / "run.json", description, indent=1)


def _common(outputs: list[Output]) -> list[Output]:
    """With only the tables that all hold: one subvolume may have lost some to a NaN."""
    names = set.intersection(*(set(output.tables) for output in outputs))
    return [replace(o, tables={n: t for n, t in o.tables.items() if n in names}) for o in outputs]
