"""What the adapter decides before any run."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from galcal.errors import InputError
from galcal.files import digest
from galcal.models.galform.parameter_file import parse
from galcal.models.galform.settings import GalformSettings
from galcal.models.galform.simulator import GalformSimulator
from galcal.problem.statistics.tables import TABLES
from tests.models.galform.standins import BASE_FILE

NOTHING = frozenset()


def write_base(site, text):
    Path(site["checkout"], "base.input.ref").write_text(text)


def test_planning_imports_nothing_heavy():
    code = (
        "import sys, galcal.models.galform.simulator, galcal.models.command.simulator;"
        "sys.exit(' '.join({'h5py', 'pandas', 'scipy', 'astropy'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_settings_survive_json(galform):
    settings = galform(properties={"nii": None}, submm_unit=1e40, modules=["mpi"]).settings
    assert GalformSettings.model_validate_json(settings.model_dump_json()) == settings


def test_without_galform_a_study_is_planned_but_refused_with_every_reason(tmp_path):
    simulator = GalformSimulator(GalformSettings(), tmp_path)
    ranges = {"imf_slope": (0.0, 1.35), "vhotdisk": (100.0, 550.0)}
    simulator.validate(ranges, {}, [0.0, 2.00203])
    assert simulator.identity()["files"]["galform2"] is None
    assert simulator.fiducial({})["alphahot"] == 3.4
    with pytest.raises(InputError, match=r"(?s)checkout: is not set.*submm_unit.*imf_table"):
        simulator.require_installed(ranges, {}, frozenset({"l870", "mag_k"}))


def test_a_null_property_drops_only_its_tables(galform):
    assert galform().tables() == set(TABLES)
    simulator = galform(properties={"bh_mass": None}, submm_unit=None)
    assert set(TABLES) - simulator.tables() == {"bh_bulge", "l850", "l870"}
    simulator.require_installed({}, {}, frozenset({"mag_k"}))
    with pytest.raises(InputError, match=r"bh_bulge.*null: bh_mass"):
        simulator.require_installed({}, {}, frozenset({"bh_bulge"}))


def test_fiducial_prefers_overrides_then_the_base_file(galform, site):
    write_base(site, "alphahot = 3.2\nf_smbh = 1.d-2\nvhotdisk = 380\n")
    values = galform().fiducial({"vhotdisk": 400, "nmf": 1})
    assert (values["alphahot"], values["F_SMBH"], values["vhotdisk"]) == (3.2, 0.01, 400)
    assert values["alpha_reheat"] == 1.0
    assert "imf_slope" not in values


@pytest.mark.parametrize(
    ("ranges", "overrides", "message"),
    [
        ({"vhotdisc": (1, 2)}, {}, r"parameters.vhotdisc is not in.*Did you mean 'vhotdisk'"),
        ({"f_smbh": (1, 2)}, {}, "write it as 'F_SMBH'"),
        ({"seds": (1, 2)}, {}, "not a number in the base file"),
        ({"tesc_disk": (1, 2)}, {}, "the parameter tesc"),
        ({}, {"starvaton": False}, r"overrides.starvaton.*'starvation'"),
        ({}, {"zout": [1]}, "snapshots"),
        ({}, {"seds": ["a # b"]}, "overrides: seds"),
        ({}, {"fcloud": "half"}, "must be a number"),
        ({"vcut": (1, 2)}, {"vcut": 1}, "also a parameter"),
        ({"imf_slope": (0, 1)}, {"nmf": 1}, "no effect"),
        ({"imf_slope": (0, 1)}, {"burst_yield": 0.1}, "sets burst_yield"),
    ],
)
def test_validate_refuses(galform, ranges, overrides, message):
    with pytest.raises(InputError, match=message):
        galform().validate(ranges, overrides, [0.0])


def test_validate_accepts_other_keys_and_keys_left_at_their_default(galform):
    galform().validate({"vcut": (20, 40)}, {"RamPressure_Strip": True, "nmf": 1}, [0.0])


def test_redshifts_must_be_distinct_snapshots(galform, tmp_path):
    with pytest.raises(InputError, match=r"number 142, at z = 2\.00203"):
        galform().validate({}, {}, [2.0])
    with pytest.raises(InputError, match="twice"):
        galform().validate({}, {}, [4.30093, 4.3009])
    (tmp_path / "list").write_text("61 0.0\n32 2.0\n")
    galform(redshift_list=tmp_path / "list").validate({}, {}, [0.0, 2.0])


def test_an_imf_table_must_cover_the_range_and_match_the_disc_files(galform, site):
    simulator = galform(imf_table=Path(site["checkout"], "imf.csv"))
    simulator.require_installed({"imf_slope": (0, 1.35)}, {}, NOTHING)
    with pytest.raises(InputError, match=r"no row within 0\.05 of the slope 1\.6"):
        simulator.require_installed({"imf_slope": (0, 1.6)}, {}, NOTHING)
    with pytest.raises(InputError, match=r"2 files, but the disc IMF \(seds\) has 3"):
        simulator.require_installed({"imf_slope": (0, 1)}, {"seds": ["a", "b", "c"]}, NOTHING)
    with pytest.raises(InputError, match="imf_table"):
        galform().require_installed({"imf_slope": (0.7, 0.7)}, {}, NOTHING)
    galform().require_installed({"imf_slope": (1.35, 1.35)}, {"nmf": 1}, NOTHING)


@pytest.mark.parametrize("slopes", [(0.64, 0.64), (0.56, 0.64)])
def test_a_slope_that_the_table_would_silently_replace_is_refused(galform, site, slopes):
    simulator = galform(imf_table=Path(site["checkout"], "imf.csv"))
    simulator.require_installed({"imf_slope": (0.6, 0.6)}, {}, NOTHING)
    with pytest.raises(InputError, match=r"every run would have the slope 0\.6,"):
        simulator.require_installed({"imf_slope": slopes}, {}, NOTHING)
    assert "# imf_slope = 0.6\n" in simulator.best_fit_file({"imf_slope": 0.64}, {})


def test_physics_that_the_site_cannot_give_is_refused(galform, site):
    with pytest.raises(InputError, match=r"(?s)benson_dustfile: is not.*chabrier_seds: is not"):
        galform(disc_imf="chabrier", dust_tables="benson").require_installed({}, {}, NOTHING)
    three = galform(disc_imf="chabrier", chabrier_seds=["a", "b", "c"])
    three.require_installed({}, {"nmf": 1}, NOTHING)
    with pytest.raises(InputError, match=r"burst_seds has 2 files.*has 3"):
        three.require_installed({}, {}, NOTHING)
    write_base(site, BASE_FILE.replace("ssp_ken", "cw09v2.4_ssp_cha"))
    galform(disc_imf="chabrier").require_installed({}, {}, NOTHING)


def test_replicates_are_the_whole_further_sets_of_subvolumes(galform):
    assert [galform(subvolumes=n).replicates for n in (1, 4, 5, 8, 9)] == [8, 3, 2, 1, 0]


def test_the_usual_cheap_version_is_one_subvolume_of_several():
    blocks = ({}, {"subvolumes": "3"}, {"subvolumes": 2})
    one = {"subvolumes": 1}
    assert list(map(GalformSimulator.usual_cheap, blocks)) == [one, one, None]


@pytest.mark.parametrize("name", ["stellar_pop/ssp_ken_Z0010", "Data/cooling/table"])
def test_data_files_are_watched_but_are_not_the_identity(galform, site, name):
    before, path = galform().identity(), Path(site["checkout"], name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("1")
    assert path in galform().surroundings().values()
    assert galform().identity() == before


def test_the_identity_of_a_released_study_has_not_changed(tmp_path):
    assert (
        digest(GalformSimulator(GalformSettings(), tmp_path).identity())
        == "5835872197dd0f7e0b0ebef5"
    )


def test_identity_ignores_place_resources_layout_and_added_tables(galform, site, tmp_path):
    before = galform().identity()
    lines = BASE_FILE.replace("= 320", "= 3.2d2").replace("[ 0]", "[2]").splitlines()
    write_base(site, "\r\n".join(["# reordered", *reversed(lines)]))
    moved = Path(shutil.move(site["checkout"], tmp_path / "moved"))
    changed = galform(
        checkout=moved,
        trees=moved / "trees/tree_269",
        stellar_pop_dir=moved / "stellar_pop",
        modules=["mpi"],
        scratch=tmp_path,
        keep_files=True,
        time_limit=5,
        subvolumes=9,
        joint_snapshots=True,
        submm_unit=None,
        properties={"bh_mass": None, "mag_uv": None, "disc_sfr": None},
        seed=-358791,
    )
    assert changed.identity() == before


@pytest.mark.parametrize(
    "name",
    [
        "build/galform2",
        "build/sample_gals",
        "base.input.ref",
        "Data/dust/dust_MW_hz1.0.dat",
        "Power_Spec/pk_EAGLE_norm.dat",
        "trees/tree_269.0.hdf5",
        "imf.csv",
    ],
)
def test_identity_follows_the_content_of_files(galform, site, name):
    simulator = galform(imf_table=Path(site["checkout"], "imf.csv"))
    before = simulator.identity()
    with Path(site["checkout"], name).open("a") as file:
        file.write("1.5,0.3,0.01,a b\n" if name == "imf.csv" else "efold = 3\n")
    assert simulator.identity() != before


@pytest.mark.parametrize(
    "change",
    [
        {"seed": -1},
        {"volume": 1},
        {"dust": {"rfacburst": 2}},
        {"properties": {"stellar_metallicity": "met_V_total"}},
        {"submm_unit": 2e28},
        {"submm_redshift_power": 1},
    ],
)
def test_identity_follows_settings_that_change_numbers(galform, change):
    assert galform(**change).identity() != galform().identity()


def test_best_fit_file_is_ready_for_the_site(galform, site):
    simulator = galform(imf_table=Path(site["checkout"], "imf.csv"))
    keys = parse(simulator.best_fit_file({"alphahot": 3.0, "imf_slope": 0.5}, {}))
    assert (keys["alphahot"], keys["burst_yield"], keys["vcut"]) == (3.0, 0.1, 30)
    assert keys["aquarius_tree_file"] == site["trees"]
