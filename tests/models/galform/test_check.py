from pathlib import Path

from galcal.models.base import Request
from galcal.models.galform.check import first_run_checks, site_checks
from galcal.models.galform.settings import GalformSettings
from galcal.models.galform.simulator import GalformSimulator
from tests.models.galform.standins import calls, inject


def first_run(simulator, folder, redshifts=(2.00203,)):
    folder.mkdir(exist_ok=True)
    request = Request(simulator.fiducial({}), {}, redshifts, 0, 0, folder, folder / "log")
    return first_run_checks(simulator, request)


def failed(checks):
    return {check.name: check.detail for check in checks if not check.ok}


def test_site_checks_name_each_fault(galform, site, tmp_path):
    assert not failed(site_checks(galform(), [0.0, 2.00203]))
    Path(site["checkout"], "build/sample_gals").chmod(0o644)
    Path(site["checkout"], "base.input.ref").write_text("oops\n")
    simulator = galform(subvolumes=17, stellar_pop_dir=tmp_path / "absent")
    assert failed(site_checks(simulator, [1.0])).keys() == {
        "sample_gals",
        "base keys",
        "subvolumes",
        "stellar_pop_dir",
        "snapshots",
    }
    assert not calls(site)
    unset = GalformSimulator(GalformSettings(), tmp_path)
    assert failed(site_checks(unset, [0.0])).keys() == {"checkout"}


def test_first_run_passes_and_finds_the_submm_unit(galform, site, tmp_path):
    checks = first_run(galform(submm_unit=None), tmp_path / "first")
    details = {check.name: check.detail for check in checks}
    assert not failed(checks)
    assert [call["keys"]["zout"] for call in calls(site)] == [[2.00203]]
    assert "suits nu_l_nu" in details["Ld_870_o"]
    assert "median of 0.0%" in details["K band against gal.lf"]


def test_first_run_names_the_wrong_settings(galform, site, tmp_path):
    inject(site, "needs_dustem")
    inject(site, "ignored_key", "omega0")
    few = dict.fromkeys(GalformSettings().properties.model_dump().keys() - {"mag_k", "l870"})
    simulator = galform(
        properties=few | {"bh_mass": "M_BH"}, submm_unit="band", joint_snapshots=True
    )
    checks = first_run(simulator, tmp_path, (0.0, 2.00203))
    problems = {name.split(",")[0]: detail for name, detail in failed(checks).items()}
    assert problems.keys() == {"written keys", "properties", "Ld_870_o"}
    assert "omega0" in problems["written keys"]
    assert "M_BH (properties.bh_mass)" in problems["properties"]
    assert "suits nu_l_nu. It needs dustem: true" in problems["Ld_870_o"]


def test_what_no_run_needs_informs_and_does_not_fail(galform, site, tmp_path):
    inject(site, "no_dust_emission")
    inject(site, "nan", "M_SMBH")
    checks = first_run(galform(submm_unit=None, properties={"mag_uv": "mag_FUV"}), tmp_path)
    details = {check.name: check.detail for check in checks}
    assert not failed(checks)
    assert "M_SMBH is not finite; mag_FUV (properties.mag_uv) is left out" in details["properties"]
    assert "No sub-mm data can be used" in details["Ld_870_o"]


def test_a_crash_is_a_failed_check_with_its_log(galform, site, tmp_path):
    inject(site, "crash")
    assert "galform2" in failed(first_run(galform(), tmp_path))["run"]
    assert "did not converge" in (tmp_path / "log").read_text()
