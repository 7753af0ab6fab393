"""Declare the tasks that follow from a table of runs, each named by what it depends on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from galcal.campaign.calibration import Calibration
from galcal.campaign.setup import Setup
from galcal.campaign.table import RunTable
from galcal.campaign.workspace import Workspace
from galcal.files import digest
from galcal.methods.emulator.recipes import member_count

_PRESENTATION = {"batch", "figures", "validation", "simulator", "datasets", "comparisons"}


@dataclass(frozen=True)
class Derived:
    setup: Setup
    workspace: Workspace
    common: dict[str, str]
    """Where the plan and the table of runs are."""
    tables: Mapping[str, RunTable]

    def emulator(self, variant: str) -> list[str]:
        study, table = self.setup.study, self.tables[variant]
        signatures = table.signatures[table.training_rows(study.method.kind)].tolist()
        settings = [study.method.emulator.model_dump(), study.objective.scale, study.seed]
        key = [signatures, self.setup.data_key, self.setup.ranges(variant), settings]
        task = self._declare("train", key, {"variant": variant})
        members = member_count(study.method.emulator, len(signatures))
        return [f"{task}/member{member}.h5" for member in range(members)]

    def posterior(self, variant: str) -> dict[str, Any]:
        """The variant with the files of its emulator and chains."""
        study, members = self.setup.study, self.emulator(variant)
        method = study.method
        settings = [method.sampler.model_dump(), method.likelihood.model_dump()]
        key = [members, study.weights_of(variant), study.objective.model_dump(), settings]
        fit = {"variant": variant, "members": members}
        task = self._declare("sample", key, fit | {"inputs": {"sample": members}})
        return fit | {"chains": [f"{task}/chains{job}.h5" for job in range(method.sampler.jobs)]}

    def analysis(self, calibration: Calibration, lost: list[str]) -> str:
        """`lost` names the failures among the runs that forecasts and comparisons read."""
        plan, variant = self.setup.plan, calibration.variant
        last = calibration.last_round()
        fit = self.posterior(variant) | {"note": last.note if last else ""}
        table = self.tables[variant]
        runs = [table.signatures.tolist(), table.roles.tolist(), lost]
        data = plan.model_dump(mode="json", include={"observations", "comparisons", "fiducial"})
        study = plan.study.model_dump(mode="json", exclude=_PRESENTATION)
        inputs = {"inputs": {"analyse": fit["members"] + fit["chains"]}}
        key = [fit, runs, data, study, self.setup.simulator.label]
        return self._declare("analyse", key, fit | inputs)

    def publication(self, analyses: dict[str, str]) -> str:
        key = [list(analyses.items()), self.setup.study.figures.model_dump()]
        inputs = [f"{task}/variant" for task in analyses.values()]
        return self._declare("figures", key, {"analyses": analyses, "inputs": {"figures": inputs}})

    def extra(self, stage: str, variant: str) -> str:
        """An optional target: `validation` or `learning`."""
        study, fit = self.setup.study, self.posterior(variant)
        own = [study.validation.model_dump(), study.method.model_dump(), study.figures.model_dump()]
        inputs = {"inputs": {"validation": fit["members"]}}
        key = [fit, own, self.tables[variant].signatures.tolist()]
        return self._declare(stage, key, fit | inputs)

    def _declare(self, stage: str, key: Any, content: dict[str, Any]) -> str:
        code = self.setup.plan.code
        task = f"{self.setup.prefix}/{stage}-{digest([key, code.get(stage, code['figures'])])}"
        return self.workspace.declare(task, self.common | content)
