"""Runs through the stand-in executables."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from galcal.errors import ModelFailure, ModelKilled, ModelTimeout, NodeFault
from galcal.models.galform import catalogue
from galcal.models.galform.parameters import FIDUCIAL
from galcal.models.galform.settings import GalformSettings
from galcal.problem.statistics.tables import TABLES, histograms
from tests.models.galform import galaxies
from tests.models.galform.standins import calls, inject, make_checkout

SEED = -358791


def assert_same_tables(found, expected):
    assert found.keys() == expected.keys() == TABLES.keys()
    for name, table in expected.items():
        assert table[0].sum() > 0
        np.testing.assert_array_equal(found[name], table, err_msg=name)


def test_tables_equal_those_of_the_built_in_catalogue(galform, site, run):
    make_checkout(site["checkout"], galaxies="builtin")
    parameters = {"vhotdisk": 280.5, "fcloud": 0.3, "tesc": 0.004, "beta2_burst": 1.8}
    (output,) = run(galform(), parameters, redshifts=[2.00203], subvolume=3)
    cache = Path(site["checkout"], "cache")
    direct = galaxies.subvolume("builtin", cache, FIDUCIAL | parameters, 2, 2.00203, 2e4, (SEED, 3))
    assert_same_tables(output.tables, histograms([direct]))
    assert (output.volume, output.seed) == (2e4, SEED)


def test_one_call_serves_joint_snapshots_and_every_parameter_arrives(galform, site, run):
    parameters = {name: value * 1.1 for name, value in FIDUCIAL.items()}
    simulator = galform(joint_snapshots=True, imf_table=Path(site["checkout"], "imf.csv"))
    outputs = run(simulator, parameters, redshifts=[0.0, 0.69207])
    assert len(calls(site)) == 1
    for output, redshift in zip(outputs, [0.0, 0.69207], strict=True):
        direct = galaxies.subvolume("toy", None, parameters, 2, redshift, 2e4, (SEED, 0))
        assert_same_tables(output.tables, histograms([direct]))
    keys = calls(site)[0]["keys"]
    assert (keys["burst_recycle"], keys["burst_yield"]) == (0.504, 0.04)


def test_overrides_of_every_type_and_the_base_file_reach_galform(galform, site, run):
    overrides = {"starvation": False, "nzmet": 1, "seds": ["one"], "nmf": 1, "volume_file": "x.txt"}
    simulator = galform(submm_unit=None, properties={"nii": None})
    (output,) = run(simulator, {"icool": 4.0}, overrides)
    keys = calls(site)[0]["keys"]
    assert {key: keys[key] for key in overrides} == overrides | {"starvation": ".false."}
    assert (keys["icool"], keys["vcut"], keys["burst_yield"]) == (4, 30, 0.048)
    assert output.tables.keys() == simulator.tables()


def test_only_the_last_attempt_changes_the_seed(galform, site, run):
    inject(site, "crash", ISEED=-7)
    for attempt in (0, 1):
        with pytest.raises(ModelFailure, match=r"galform2 gave status 1.*did not converge"):
            run(galform(seed=-7), attempt=attempt)
    (output,) = run(galform(seed=-7), attempt=2)
    assert [call["keys"]["ISEED"] for call in calls(site)] == [-7, -7, output.seed]
    assert output.seed < 0


@pytest.mark.parametrize(
    ("fault", "detail", "error", "message"),
    [
        ("no_global", None, ModelFailure, "no `global`"),
        ("incomplete", None, ModelFailure, "CompletionFlag"),
        ("truncated", None, ModelFailure, "galaxies.hdf5 is damaged"),
        ("truncated_catalogue", None, ModelFailure, "z0.hdf5 is damaged"),
        ("ignored_key", "vhotdisk", ModelFailure, "written as 320.01 but recorded as 320"),
        ("nan", "weight", ModelFailure, "weight is not finite for 1 galaxies"),
        ("killed", None, ModelKilled, "SIGKILL"),
        ("full_disk", None, ModelFailure, "No space left"),  # The campaign judges by evidence.
    ],
)
def test_faults(galform, site, run, fault, detail, error, message):
    inject(site, fault, detail)
    with pytest.raises(error, match=message):
        run(galform(), {"vhotdisk": 320.01})


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("M_SMBH", {"bh_bulge"}),
        ("Ld_870_o", {"l870"}),
        ("mag_UKIRT-K_r_tot_ext", {"mag_k", "type_by_mag_k"}),
        ("mstardot_burst", {"sfr", "specific_sfr_by_mass"}),
    ],
)
def test_nan_costs_only_the_tables_that_would_count_it(galform, site, run, name, lost):
    (whole,) = run(galform())
    inject(site, "nan", name)
    (output,) = run(galform())
    if name == "M_SMBH" and whole.catalogues[0]["bulge_fraction"][0] <= 0.5:
        lost = set()  # That relation is of early types alone.
    assert TABLES.keys() - output.tables.keys() == lost
    assert all((table == whole.tables[key]).all() for key, table in output.tables.items())


def test_nan_in_the_k_band_does_not_let_a_wrong_submm_unit_through(galform, site, run):
    inject(site, "nan", "mag_UKIRT-K_r_tot_ext")
    with pytest.raises(ModelFailure, match="suits nu_l_nu"):
        run(galform(submm_unit="band"))


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"properties": {"mag_uv": "mag_FUV"}}, {"mag_uv"}),
        ({"uv_band": 49}, {"mag_uv"}),
        ({"properties": {"burst_sfr": "sfr_b"}}, {"sfr", "specific_sfr_by_mass"}),
    ],
)
def test_a_wrong_guess_at_uv_or_star_formation_costs_only_its_tables(galform, run, change, lost):
    (output,) = run(galform(**change))
    assert TABLES.keys() - output.tables.keys() == lost


def test_without_submm_data_no_dust_emission_is_asked_for(galform, site, run):
    inject(site, "no_dust_emission")
    run(galform(submm_unit=None, properties={"mag_uv": None}))
    assert calls(site)[0]["keys"]["idband"] == [49, 204, 205, 1002]
    assert len(calls(site, "sample_gals")) == 1


def test_the_disc_imf_and_dust_tables_of_the_study_reach_galform(galform, site, run):
    Path(site["checkout"], "benson.dat").write_text("other dust")
    given = {"chabrier_seds": ["cha_1", "cha_2"], "benson_dustfile": "benson.dat"}
    assert galform(**given).identity() == galform().identity()
    for change in ({"disc_imf": "chabrier"}, {"dust_tables": "benson"}):
        assert galform(**given, **change).identity() != galform().identity()
    run(galform(**given, disc_imf="chabrier", dust_tables="benson"))
    keys = calls(site)[0]["keys"]
    assert (keys["seds"], keys["recycle"], keys["yield"]) == (["cha_1", "cha_2"], 0.4588, 0.02908)
    assert "benson.dat" in calls(site, "sample_gals")[0]["arguments"]


def test_time_limit(galform, site, run):
    inject(site, "hang")
    with pytest.raises(ModelTimeout, match="galform2"):
        run(galform(time_limit=0.3))


def test_a_missing_mount_is_the_nodes_fault(galform, site, run):
    shutil.rmtree(Path(site["trees"]).parent)
    with pytest.raises(NodeFault, match="trees"):
        run(galform())


def test_an_unknown_key_fails_unless_excused_and_a_parameter_is_never_excused(galform, run):
    simulator = galform(unrecorded_keys=["quiet", "silent"])
    with pytest.raises(ModelFailure) as failure:
        run(simulator, {"silent": 1.0}, {"quiet": 1, "mispelt": 1})
    assert [key in str(failure.value) for key in ("silent", "mispelt", "quiet")] == [1, 1, 0]


def test_imf_command_runs_once_for_a_slope(galform, site, run):
    script = Path(site["checkout"], "imf.sh")
    script.write_text(
        'echo "$1" >> slopes\n'
        'printf "burst_recycle = 0.6\\nburst_yield = 0.07\\nburst_seds = [a_sx$1_Z1, b]" > "$2"\n'
    )
    simulator = galform(imf_command="sh imf.sh {slope} {output}")
    inject(site, "crash")
    for subvolume in (0, 1):
        with pytest.raises(ModelFailure, match="converge"):
            run(simulator, {"imf_slope": 0.625}, subvolume=subvolume)
    assert Path(site["checkout"], "slopes").read_text() == "0.625\n"
    assert calls(site)[1]["keys"]["burst_seds"] == ["a_sx0.625_Z1", "b"]
    script.write_text('echo "burst_yield = 0.07" > "$2"')
    with pytest.raises(ModelFailure, match="output of imf_command"):
        run(simulator, {"imf_slope": 0.625})


def test_modules_shape_the_environment(galform, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".bash_profile").write_text(
        'echo Welcome\nmodule() { [ "$2" != absent ] && export LOADED="$*"; }\n'
    )
    environment = galform(modules=["intel/2024", "a; b"], environment={"N": 2}).site.environment
    assert (environment["LOADED"], environment["N"]) == ("load intel/2024 a; b", "2")
    with pytest.raises(NodeFault, match="Cannot load the modules absent"):
        _ = galform(modules=["absent"]).site.environment


# A 4 mJy source at z = 2, which has L_nu = 1.87e32 h^-2 erg/s/Hz, in each candidate unit.
SOURCE = {"l_nu": 1.87e-8, "nu_l_nu": 1.933e4, "band": 4.304e11}


@pytest.mark.parametrize("true_unit", SOURCE)
@pytest.mark.parametrize("unit", SOURCE)
def test_only_the_right_submm_unit_is_plausible(unit, true_unit):
    raw = {"weight": np.ones(1), "mag_k": np.array([-23.0]), "l870": np.array([SOURCE[true_unit]])}
    settings = GalformSettings(submm_unit=unit, submm_redshift_power=1)
    if unit == true_unit:
        assert catalogue.to_catalogue(raw, settings, 2.0)["l870"] == pytest.approx(
            3 * 1.87e32, 1e-3
        )
    else:
        with pytest.raises(ModelFailure, match=f"suits {true_unit}"):
            catalogue.to_catalogue(raw, settings, 2.0)
