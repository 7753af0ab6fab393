"""The workflow on stand-ins for GALFORM's executables."""

import json

import pytest

from tests.models.galform.standins import calls, inject, make_checkout
from tests.workflow.harness import Project

BUILTIN = {"kind": "builtin", "resolution": "low", "cost": 0.25}


def on_galform(tmp_path):
    project, site = Project(tmp_path / "work"), make_checkout(tmp_path / "galform")
    paths = {key: str(site[key]) for key in ("checkout", "trees", "parameter_file")}
    (project.folder / "config/config.yaml").write_text(json.dumps({"galform": paths}))
    project.study["parameters"] = {"vhotdisk": [200, 400]}
    project.study["datasets"] = {"k_lf": {"file": "driver2012_lf_k"}}
    return project, site


def test_subvolumes_failures_and_edits(tmp_path):
    project, site = on_galform(tmp_path)
    project.study |= {
        "simulator": {"kind": "galform", "subvolumes": 2, "min_subvolumes": 1, "cheap": False},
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


@pytest.mark.parametrize("cheap", [BUILTIN, None], ids=["built-in", "one subvolume"])
def test_a_cheap_version_costs_galform_no_subvolume_twice(tmp_path, cheap):
    project, site = on_galform(tmp_path)
    project.study |= {
        "simulator": {"kind": "galform", "subvolumes": 3, "cheap": cheap},
        "method": {"runs": 24},
        "batch": 50,
    }
    project.run("--until", "gather")
    made = [(call["keys"]["vhotdisk"], call["ivolume"]) for call in calls(site)]
    # Eight full runs and the fiducial model; of twelve cheap subvolumes, eight are their twins.
    assert len(set(made)) == len(made) == 9 * 3 + (0 if cheap else 12 - 8)
    assert f"{25 if cheap else 20} done, 0 pending, 0 failed" in project.galcal("status")
