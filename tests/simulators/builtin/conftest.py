from pathlib import Path

import pandas as pd
import pytest

from galcal.simulators.builtin.simulator import BuiltinSimulator
from galcal.study.builtin import BuiltinSettings

SHARED = Path(__file__).parents[4] / "shared"


@pytest.fixture(scope="session")
def builtin(tmp_path_factory):
    return BuiltinSimulator(BuiltinSettings(), tmp_path_factory.mktemp("trees"))


@pytest.fixture(scope="session")
def coarse(tmp_path_factory):
    return BuiltinSimulator(BuiltinSettings(resolution="low"), tmp_path_factory.mktemp("trees"))


@pytest.fixture
def published():
    """Reads a published table that the project may not ship."""

    def read(name):
        if not (SHARED / name).exists():
            pytest.skip(f"../shared/{name} is not here")
        return pd.read_csv(SHARED / name, comment="#")

    return read
