"""The simulator that a study names."""

from pathlib import Path

from galcal.simulators.base import Simulator
from galcal.study.schema import SimulatorSettings


def create_simulator(settings: SimulatorSettings, cache: Path) -> Simulator:
    match settings.kind:
        case "builtin":
            from galcal.simulators.builtin.simulator import BuiltinSimulator

            return BuiltinSimulator(settings, cache)
        case "galform":
            from galcal.simulators.galform.simulator import GalformSimulator

            return GalformSimulator(settings, cache)
        case "command":
            from galcal.simulators.command import CommandSimulator

            return CommandSimulator(settings, cache)
        case "imported":
            from galcal.simulators.imported import ImportedSimulator

            return ImportedSimulator(settings, cache)
