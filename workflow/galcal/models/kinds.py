"""The simulator that a study names."""

from pathlib import Path

from galcal.campaign.study import SimulatorSettings
from galcal.models.base import Simulator


def create_simulator(settings: SimulatorSettings, cache: Path) -> Simulator:
    match settings.kind:
        case "builtin":
            from galcal.models.builtin.simulator import BuiltinSimulator

            return BuiltinSimulator(settings, cache)
        case "galform":
            from galcal.models.galform.simulator import GalformSimulator

            return GalformSimulator(settings, cache)
        case "command":
            from galcal.models.command.simulator import CommandSimulator

            return CommandSimulator(settings, cache)
        case "imported":
            from galcal.models.imported import ImportedSimulator

            return ImportedSimulator(settings, cache)
