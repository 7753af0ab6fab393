"""The simulator that a study names."""

from pathlib import Path
from typing import Any

from galcal import plugins
from galcal.models.base import Simulator

_OWN = {
    "builtin": "galcal.models.builtin.simulator:BuiltinSimulator",
    "galform": "galcal.models.galform.simulator:GalformSimulator",
    "command": "galcal.models.command.simulator:CommandSimulator",
    "imported": "galcal.models.imported:ImportedSimulator",
    "function": "galcal.models.function:FunctionSimulator",
}


def simulator_class(kind: object) -> type[Simulator]:
    found: type[Simulator] = plugins.load("models", kind, _OWN)
    return found


def create_simulator(settings: Any, cache: Path) -> Simulator:
    return simulator_class(settings.kind)(settings, cache)
