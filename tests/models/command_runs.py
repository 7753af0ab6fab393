"""Make a `command` simulator from its block, and call it once."""

import tempfile
from pathlib import Path

from galcal.document import anchored, validated
from galcal.models.base import Request
from galcal.models.command.settings import CommandSettings
from galcal.models.command.simulator import CommandSimulator
from galcal.problem.statistics.tables import TABLES


def make(folder, command, **block):
    block = validated(CommandSettings, {"command": command, "study_dir": folder} | block, "study")
    return CommandSimulator(anchored(block, folder), folder)


def run(simulator, parameters=None, overrides=None, redshifts=(0.0,), subvolume=0, tables=TABLES):
    """Its outputs, and the folder that it ran in."""
    directory = Path(tempfile.mkdtemp(dir=simulator.settings.study_dir, prefix="."))
    where = redshifts, subvolume, 0, directory, directory / ".log"
    return simulator.run(Request(parameters or {}, overrides or {}, *where, tables)), directory
