"""Stands for the model behind imported runs, which galcal cannot run itself."""

from pathlib import Path
from typing import Any

from galcal.errors import InputError
from galcal.simulators.base import Output, Request, Simulator
from galcal.statistics.tables import CURVES
from galcal.study.schema import ImportedSettings


class ImportedSimulator(Simulator):
    def __init__(self, settings: ImportedSettings, cache: Path) -> None:
        self.label = settings.label

    def identity(self) -> dict[str, Any]:
        return {"kind": "imported"}

    def tables(self) -> frozenset[str]:
        return frozenset({CURVES})

    def run(self, request: Request) -> list[Output]:
        raise InputError("simulator: new runs need a `galform` or `command` simulator.")
