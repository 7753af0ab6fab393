"""Agreement with public tools and files of people who run the real GALFORM."""

import re
import shlex
from importlib.resources import files
from pathlib import Path

import h5py
import numpy as np
import pytest

from galcal.models.galform import output, snapshots
from galcal.models.galform.parameter_file import parse, parse_value
from galcal.models.galform.parameters import FILE_PARAMETERS, IMF_KEYS
from galcal.models.galform.settings import GalformSettings
from galcal.problem.statistics.tables import DENSITY, TABLES
from tests.models.galform.standins import calls
from tests.shared_files import shared


def test_galform_analysis_reads_the_same_luminosity_function(galform, run, tmp_path):
    from galform_analysis.analysis.luminosity_functions.lf import lf_given_redshift_and_subvolume

    (ours,) = run(galform(properties={"mag_k": "mag_UKIRT-K_r_tot"}), subvolume=2)
    (folder,) = tmp_path.glob("*/ivol2")
    (axis,) = TABLES["mag_k"].axes
    theirs = lf_given_redshift_and_subvolume(str(folder.parent), 2, "UKIRT-K", bins=axis.edges)
    assert theirs["counts"].sum() > 1000
    np.testing.assert_allclose(ours.tables["mag_k"][DENSITY, 1:-1] / axis.step, theirs["phi"])


def test_commands_and_keys_agree_with_galform_execution(galform, site, run, tmp_path):
    from galform_execution.submit_galform_job import GalformSubmitter

    script = GalformSubmitter(
        site["checkout"],
        nbody_sim="L800",
        model="lc16.newmg",
        iz=142,
        ivols=[3],
        output_base_dir=str(tmp_path / "out"),
        log_path=str(tmp_path / "logs"),
    ).create_tcsh_script(142)
    script = script.replace("\\\n", " ")
    default = GalformSettings()
    simulator = galform(volume=default.volume, particles=site["trees"])
    run(simulator, redshifts=[2.00203], subvolume=3)
    ((folder, parameter_file, _),) = [call["arguments"] for call in calls(site)]
    variables = dict(re.findall(r"^set (\w+) *= *(\S+)$", script, re.MULTILINE))
    variables |= {"z": "2.00203", "ivol": "3", "output_dir": folder, "lffile": "FILE"}
    variables |= {"galform_inputs_file": parameter_file, "vol": "0"}

    def filled(pattern):
        words = shlex.split(re.search(pattern, script, re.MULTILINE)[1])
        return [re.sub(r"\$(\w+)", lambda name: variables[name[1]], word) for word in words]

    assert variables["base_inputs_file"] == default.parameter_file
    assert calls(site)[0]["arguments"] == filled(r"^ +\$GALFORM2_EXE (.*)")
    for part in ("disk", "burst"):
        lines = filled(rf"\$NETA_AVE_{part.upper()}_EXE <<EOF\n((?:.*\n){{3}})EOF")
        assert calls(site, f"neta_ave_{part}")[0]["lines"] == lines

    theirs = filled(r"\$SAMPLE_GALS_EXE (.*?) dustem")
    ours = calls(site, "sample_gals")[0]["arguments"]
    ours = [*ours[:5], "FILE", *ours[8 : ours.index("props")]]  # without `format hdf5`
    assert list(map(parse_value, ours)) == list(map(parse_value, theirs))

    keys = parse(Path(parameter_file).read_text())
    set_by_them = set(re.findall(r"replace_\w+\.csh \S+ (\w+)", script))
    site_paths = {"stellar_pop_dir", "aquarius_tree_file", "aquarius_particle_file"}
    assert set_by_them <= keys.keys()
    for key in set_by_them - site_paths - {"idband", "iselect", "nline", "lines", "zout"}:
        assert [keys[key]] == list(map(parse_value, filled(rf"\.csh \S+ {key} (.*)"))), key
    assert keys["zout"] == [2.00203]
    their_bands = " ".join(re.findall(r"set idband\w* *= \((.*)\)", script)).split()
    assert {str(int(band)) for band in keys["idband"]} <= set(their_bands)


def test_snapshots_are_those_of_galform_execution():
    theirs = np.loadtxt(files("galform_execution") / "config/redshift_lists/L800.txt")
    ours = np.loadtxt(snapshots.P_MILLENNIUM, delimiter=",", skiprows=2)
    np.testing.assert_array_equal(ours, theirs)


def test_keys_read_back_from_the_parameters_of_a_real_run(tmp_path):
    sample = shared("galform-samples/magnetizer_example_input.hdf5")
    with h5py.File(sample) as real, h5py.File(tmp_path / "galaxies.hdf5", "w") as copy:
        real.copy("Galform Parameters", copy, "Parameters")
    seds = [f"mn05_ssp_sx1_Z{code}" for code in ("0010", "0100", "0200", "0400")]
    written = FILE_PARAMETERS | {"alphahot": 3.2, "alpha_reheat": 0.64}
    written |= dict(zip(IMF_KEYS, (0.54, 0.048, seds), strict=True))
    written |= {"ISEED": -358791, "append_ivolume": True, "volume": 244140.625, "itrans": -1}
    written |= {"PKfile": "Power_Spec/pk_MillGas_norm.dat", "Output_Galaxies_file": True}
    output.require_keys(tmp_path, written, ())
    for key, wrong in {"alphahot": 3.20001, "ISEED": -358792, "append_ivolume": False}.items():
        with pytest.raises(output.ModelFailure, match=key):
            output.require_keys(tmp_path, written | {key: wrong}, ())
