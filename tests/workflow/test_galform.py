"""The workflow on stand-ins for GALFORM's executables."""

import json

from tests.models.galform.standins import calls, inject, make_checkout
from tests.workflow.harness import Project


def test_subvolumes_failures_and_edits(tmp_path):
    project, site = Project(tmp_path / "work"), make_checkout(tmp_path / "galform")
    paths = {key: str(site[key]) for key in ("checkout", "trees", "parameter_file")}
    (project.folder / "config/config.yaml").write_text(json.dumps({"galform": paths}))
    project.study |= {
        "simulator": {"kind": "galform", "subvolumes": 2, "min_subvolumes": 1, "cheap": False},
        "parameters": {"vhotdisk": [200, 400]},
        "datasets": {"k_lf": {"file": "driver2012_lf_k"}},
        "method": {"kind": "optimise", "runs": 4},
    }
    inject(site, "crash", ivolume=1, vhotdisk=(319, 321))
    assert "FAIL" not in project.galcal("check")
    project.run("runs")
    # The fiducial model tries its second subvolume thrice, and one other run is its control.
    made = len(calls(site))
    assert made == 5 * 2 + 2 + 1
    assert len(project.stored()) == 5
    assert "lost a subvolume" in project.galcal("status")

    project.study["simulator"]["subvolumes"] = 3
    project.run("runs")
    assert len(calls(site)) == made + 5 and len(project.stored()) == 5

    base = tmp_path / "galform" / site["parameter_file"]
    base.write_text("# A remark\n" + base.read_text())
    assert "needed now: 0" in project.run("-n")
    base.write_text(base.read_text().replace("vcut = 30", "vcut = 35"))
    assert "needed now: 5" in project.run("-n")


def test_the_published_study_plans_without_galform_but_does_not_start(tmp_path):
    project = Project(tmp_path / "work")
    project.config["study"] = "elliott-smg"
    assert "needed now: 59 parameter sets (1121 snapshots" in project.run("-n", "--quiet", "rules")
    refusal = project.run(ok=False)
    assert all(
        f"{key}: is not set" in refusal for key in ("checkout", "benson_dustfile", "chabrier_seds")
    )
    assert not project.results.exists()


def test_the_first_dry_run_of_madar2024_shows_the_whole_method(tmp_path):
    project = Project(tmp_path / "work")
    project.config |= {"study": "madar2024", "batch": 600}
    jobs = project.jobs()
    assert [jobs[rule] for rule in ("simulate", "gather", "train", "sample")] == [31, 1, 5, 10]
    assert jobs.keys() >= {"propose", "analyse", "plot_forecasts", "write_report"}
