"""Stands for the model behind imported runs, which galcal cannot run itself."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from galcal.errors import InputError
from galcal.models.base import Request, Simulator
from galcal.problem.statistics.output import Output
from galcal.settings import Settings


class ImportedSettings(Settings):
    kind: Literal["imported"] = "imported"
    label: str = Field("imported runs", description="The model's name on figures.")


class ImportedSimulator(Simulator):
    schema = ImportedSettings
    reads_redshift = False

    def __init__(self, settings: ImportedSettings, cache: Path) -> None:
        super().__init__(settings, cache)
        self.label = settings.label

    def identity(self) -> dict[str, Any]:
        return {"kind": "imported"}

    def run(self, request: Request) -> list[Output]:
        raise InputError("simulator: new runs need a `galform` or `command` simulator.")
