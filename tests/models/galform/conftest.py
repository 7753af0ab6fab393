import tempfile
from pathlib import Path

import pytest

from galcal.models.base import Request
from galcal.models.galform.settings import GalformSettings
from galcal.models.galform.simulator import GalformSimulator
from tests.models.galform.standins import make_checkout


@pytest.fixture
def site(tmp_path):
    return make_checkout(tmp_path / "gal förm")


@pytest.fixture
def galform(site, tmp_path):
    def make(**changes):
        return GalformSimulator(GalformSettings(**site | changes), tmp_path / "cache")

    return make


@pytest.fixture
def run(tmp_path):
    def run(simulator, parameters=None, overrides=None, redshifts=(0.0,), subvolume=0, attempt=0):
        overrides = overrides or {}
        values = simulator.fiducial(overrides) | (parameters or {})
        directory = Path(tempfile.mkdtemp(prefix="run ", dir=tmp_path))
        log = tmp_path / "log"
        return simulator.run(
            Request(values, overrides, redshifts, subvolume, attempt, directory, log)
        )

    return run
