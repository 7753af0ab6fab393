"""One invocation of a study: it plans step after step, and alone writes what planning decides."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from galcal.campaign.config import Resources
from galcal.campaign.model_version import Verdict, Watch
from galcal.campaign.ownership import stale_files, take_folder, withdraw
from galcal.campaign.planner import Planner, Step
from galcal.campaign.products import products_of
from galcal.campaign.rounds import FINAL, Rounds
from galcal.campaign.setup import Setup
from galcal.campaign.validate import require_installed
from galcal.errors import InputError, located
from galcal.files import digest, locked, write_json
from galcal.models.process import process_limits
from galcal.store.ledger import append_round

_PRESENTATION = {"batch", "figures", "validation", "simulator", "datasets", "comparisons"}


class Campaign(ExitStack):
    def __init__(self, setup: Setup, asked: Resources) -> None:
        super().__init__()
        self.setup, self.folder, self._asked = setup, setup.folder, asked
        self.rounds, self.products = Rounds(setup.folder), products_of(setup)
        self.watch = Watch(setup)
        self.step: Step | None = None
        self._planner: Planner | None = None
        self.has_run = False
        """Whether this invocation has finished a round."""
        self._begun = False

    def advance(self, cores: int | None, *, execute: bool) -> Step:
        """Plan the next step, once the present one has been made. `cores` is None on a cluster."""
        self.has_run |= self.step is not None and self.step.ending == "propose"
        with located(self.setup.plan.source):
            self.step = self._plan(cores, execute=execute)
        return self.step

    def stale(self) -> list[Path]:
        """Results in the study's folder that the present step will replace."""
        return [self.folder / name for name in stale_files(self.folder, self._keys())]

    def _plan(self, cores: int | None, *, execute: bool) -> Step:
        verdict = self.watch.look()
        planner = self._planner_for(verdict)
        step = planner.recheck(verdict) if verdict.changes else None
        step = step or planner.next_step(cores)
        if not execute:
            return step
        if step.missing or step.ending == "recheck":
            require_installed(self.setup)
        if not self._begun:
            self._begin()
            if self._reopen_outgrown(step):
                self._planner = None
                return self._plan(cores, execute=execute)
        if step.ending != "recheck":
            self.watch.record(verdict)
        self.step = step
        self._write(step)
        return step

    def _planner_for(self, verdict: Verdict) -> Planner:
        if self._planner and verdict.version == self.setup.full.frozen.version:
            return self._planner
        if self.has_run:
            raise InputError(
                "the model was edited while the campaign ran, and now gives other output. "
                "Run the same command again to calibrate the new model, or undo the edit first."
            )
        self.setup = self.setup.of_version(verdict.version)
        self._planner = Planner(self.setup, self.rounds, self._asked)
        return self._planner

    def _begin(self) -> None:
        """Snakemake's own lock outlives a killed process; this one does not."""
        try:
            self.enter_context(locked(self.folder / ".lock", wait=False))
        except BlockingIOError:
            raise InputError(f"Another snakemake is working on {self.folder}.") from None
        names = self.products.by_stage().values()
        take_folder(self.setup, [name for stage in names for name in stage])
        self._begun = True

    def _reopen_outgrown(self, step: Step) -> bool:
        """A failure under limits of `ulimit` that have since been raised proves nothing."""
        store, now, reopened = self.setup.store, process_limits(), False
        for state in step.standing.progress.values():
            for entry in state.failures:
                limits = store.failure(entry)["limits"]
                if any(now.get(name, float("inf")) > then for name, then in limits.items()):
                    store.reopen(entry)
                    reopened = True
        return reopened

    def _write(self, step: Step) -> None:
        rounds = self.rounds
        write_json(rounds.plan(step.name), {"frozen": self.setup.plan.model_dump(mode="json")})
        for ledger, position, opening in step.openings:
            append_round(ledger, position, opening)
        if step.ending == "report":
            rounds.declare(FINAL, replace(rounds[FINAL], key=self._analysis_key()))
        for name in step.rounds:
            rounds.abandoned(name).unlink(missing_ok=True)
            rounds.write(name)
        if step.ending != "recheck":
            withdraw(self.folder, self._keys())

    def _analysis_key(self) -> str:
        plan, final = self.setup.plan, self.rounds[FINAL]
        data = plan.model_dump(mode="json", include={"observations", "comparisons", "fiducial"})
        study = plan.study.model_dump(mode="json", exclude=_PRESENTATION)
        runs = [final.fits, final.details, final.ledgers]
        return digest([runs, data, study, self.setup.simulator.credit, plan.code["analyse"]])

    def _keys(self) -> dict[str, str]:
        """For each file of the final stage, a hash of all that it is made from."""
        if self.step is None or self.step.ending != "report":
            return {}
        study, final, rounds = self.setup.study, self.rounds[FINAL], self.rounds
        keys = {"analyse": self._analysis_key()}
        keys["figures"] = digest(
            [keys, study.figures.model_dump(), self.setup.plan.code["figures"]]
        )
        keys["extras"] = digest([keys, study.validation.model_dump()])
        found = {name: keys[s] for s, names in self.products.by_stage().items() for name in names}
        for variant in final.fits if self.products.final_members else ():
            fit, seen = final.fit(variant), final.details["outcome"]["seen"][variant]
            stages = {fit.emulator_key: rounds.members, fit.chains_key: rounds.chains}
            for key, paths in stages.items():
                for path in map(Path, paths(FINAL, variant)):
                    found[str(path.relative_to(self.folder))] = digest([key, seen])
        return found
