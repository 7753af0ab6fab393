"""A job's view of its task."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from galcal.campaign.plan import Plan
from galcal.campaign.setup import Setup
from galcal.campaign.table import RunTable, read_tables
from galcal.campaign.workspace import Workspace
from galcal.methods.runs import Evaluations


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    name: str
    index: int
    threads: int

    @property
    def folder(self) -> Path:
        return self.workspace.root / self.name

    @property
    def task(self) -> dict[str, Any]:
        return self.workspace.read(self.name)

    @cached_property
    def setup(self) -> Setup:
        plan = Plan.model_validate(self.workspace.read(self.task["plan"])["frozen"])
        return Setup(plan, self.workspace.results)

    @cached_property
    def tables(self) -> dict[str, RunTable]:
        return read_tables(self.workspace.root / self.task["table"])

    def training(self, variant: str) -> Evaluations:
        table = self.tables[variant]
        rows = table.training_rows(self.setup.study.method.kind)
        return table.evaluations(self.setup.space(variant), self.setup.objective(variant), rows)
