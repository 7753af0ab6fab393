"""The worked studies of other models, on mock files of their layouts."""

import csv
import os
import shutil
import sys

import h5py
import numpy as np
import pytest

from galcal.campaign.config import Config
from galcal.campaign.validate import open_study
from galcal.cli import main
from galcal.home import HOME
from tests.models.mock_models import REDSHIFTS, SPECIFIC_SFR, STARS

PROGRAMS = {"sage": "sage", "shark": "shark", "galacticus": "Galacticus.exe"}
WEIGHTS = {
    "sage": np.full(3, 62.5**-3),
    "shark": np.full(3, 64 / 210**3),
    "galacticus": np.array([1e-3, 2e-3, 1e-5]) / 0.702**3,
}


@pytest.mark.parametrize("name", [*PROGRAMS, "21cmfast"])
def test_each_is_a_valid_study_without_its_model(name, tmp_path):
    study = HOME / "examples" / name / "study.yaml"
    assert open_study(Config(study=str(study), results=str(tmp_path))).simulator.joint_snapshots


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_galaxies_of_a_mock_arrive_in_galcals_units(name, tmp_path, monkeypatch):
    folder = shutil.copytree(HOME / "examples" / name, tmp_path / "my study")
    (trees := tmp_path / "elsewhere").mkdir()
    (folder / "trees").symlink_to(trees)
    factors = 1 / (1 + REDSHIFTS)
    np.savetxt(trees / "millennium.a_list", factors)
    np.savetxt(trees / "redshifts.txt", np.c_[np.arange(21) + 179, REDSHIFTS, factors], "%.9g")
    for base in ("sample.cfg", "quickTest.xml"):
        (folder / base).touch()
    (program := tmp_path / PROGRAMS[name]).write_text(
        f"#!{sys.executable}\nimport sys\nsys.path.insert(0, {str(HOME / 'tests/models')!r})\n"
        f"import mock_models\nmock_models.{name}()\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    out, results = tmp_path / "out", str(tmp_path / "results")
    main(
        ["run", str(folder / "study.yaml"), "--results", results, "--fiducial", "--into", str(out)]
    )

    for redshift in (0, 1):
        with h5py.File(out / f"catalogues/z{redshift}_v0.h5") as file:
            galaxies = {column: values[()] for column, values in file["galaxies"].items()}
        stars = STARS / (1 + redshift)
        expected = {"stellar_mass": stars, "bulge_mass": stars / 4, "weight": WEIGHTS[name]}
        expected |= {"bh_mass": stars / 1e3, "halo_mass": 50 * stars, "bulge_fraction": 0.25}
        expected |= {"sfr": SPECIFIC_SFR * stars, "specific_sfr": SPECIFIC_SFR}
        expected |= {"hi_mass": 0.074 * stars * 0.6751, "stellar_metallicity": 0.02}
        expected |= {"disc_radius": 1e-10 * stars / (1 + redshift)}
        assert galaxies.keys() >= {"stellar_mass", "weight"}
        for column, values in galaxies.items():
            np.testing.assert_allclose(values, expected[column], rtol=1e-6, err_msg=column)
    with (out / "statistics.csv").open() as file:
        filled = {row["dataset"] for row in csv.DictReader(file) if float(row["y"])}
    assert filled >= {"smf", "smf_z1"}
