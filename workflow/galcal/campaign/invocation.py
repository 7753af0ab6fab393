"""One invocation of the workflow: what the rules call. It alone has side effects on planning."""

import atexit
import fcntl
import shutil
from collections.abc import Callable
from pathlib import Path

from galcal.campaign.config import Config
from galcal.campaign.planner import Planner, Step
from galcal.campaign.validate import open_study, require_installed
from galcal.campaign.workspace import Workspace
from galcal.errors import InputError
from galcal.files import read_json

PUBLISHED = ("summary.json", "report.html", "figures", "tables", "variants", "extras")


class Campaign:
    def __init__(self, config: Config, workspace: Workspace, say: Callable[[str], None]) -> None:
        self.setup, self._workspace, self._say = open_study(config), workspace, say
        self.folder = self.setup.folder
        self._planner = Planner(self.setup, workspace, config.resources.simulate, say)
        self._step: Step | None = None
        self._started = False

    def settle(
        self, await_step: Callable[[Step], object], *, execute: bool, cores: int | None
    ) -> str:
        """The task of the figures. Until the loop has ended, `await_step` raises."""
        while True:
            if self._step is None:
                self._step = self._planner.next_step(cores)
                if execute:
                    self._begin(self._step)
                else:
                    atexit.register(self._say, self._step.cost)  # After the list of jobs.
            if self._step.stage == "figures":
                return self._step.task
            await_step(self._step)
            self._step = None

    def extras(self, stage: str, *, execute: bool) -> list[str]:
        """The tasks of an optional target, once the loop has ended."""
        derived = self._planner.derived
        assert derived is not None
        tasks = [derived.extra(stage, variant) for variant in self.setup.study.variant_names()]
        if execute:
            self._workspace.flush()
        return tasks

    def tidy(self) -> None:
        """Remove receipts, job logs and all but the newest table of runs."""
        root = self._workspace.root / self.setup.prefix
        for step in root.glob("step-*"):
            shutil.rmtree(step, ignore_errors=True)
        tables = sorted(root.glob("tables-*/*.h5"), key=lambda path: path.stat().st_mtime)
        derived = self._planner.derived
        for table in tables[:-1]:
            if derived and table != self._workspace.root / derived.common["table"]:
                table.unlink()

    def _begin(self, step: Step) -> None:
        if step.runs_model:
            require_installed(self.setup)
            self._say(step.cost)
        if not self._started:
            self._started = True
            self._lock()
            self._withdraw_stale(step.task)
        self._workspace.flush()

    def _lock(self) -> None:
        """Snakemake's own lock outlives a killed process; this one does not."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._handle = (self.folder / ".lock").open("a")
        try:
            fcntl.flock(self._handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another snakemake is working on {self.folder}.") from None

    def _withdraw_stale(self, task: str) -> None:
        """Results that no longer answer the study move to `previous`."""
        summary, previous = self.folder / "summary.json", self.folder / "previous"
        if summary.exists() and read_json(summary)["fingerprint"] != Path(task).name:
            shutil.rmtree(previous, ignore_errors=True)
            previous.mkdir()
            for name in reversed(PUBLISHED):
                if (self.folder / name).exists():
                    (self.folder / name).rename(previous / name)
