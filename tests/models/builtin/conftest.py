import pandas as pd
import pytest

from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from tests.shared_files import shared


@pytest.fixture(scope="session")
def builtin(tmp_path_factory):
    return BuiltinSimulator(BuiltinSettings(), tmp_path_factory.mktemp("trees"))


@pytest.fixture(scope="session")
def coarse(tmp_path_factory):
    return BuiltinSimulator(BuiltinSettings(resolution="low"), tmp_path_factory.mktemp("trees"))


@pytest.fixture
def published():
    """Reads a published table that the project may not ship."""
    return lambda name: pd.read_csv(shared(name), comment="#")
