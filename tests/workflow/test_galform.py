"""The workflow on stand-ins for GALFORM's executables."""

import json

from tests.models.galform.standins import calls, inject, make_checkout
from tests.workflow.harness import Project


def test_subvolumes_failures_and_edits(tmp_path):
    project, site = Project(tmp_path / "work"), make_checkout(tmp_path / "galform")
    paths = {key: str(site[key]) for key in ("checkout", "trees", "parameter_file")}
    (project.folder / "config/config.yaml").write_text(json.dumps({"galform": paths}))
    project.study |= {
        "simulator": {"kind": "galform", "subvolumes": 2, "min_subvolumes": 1},
        "parameters": {"vhotdisk": [200, 400]},
        "datasets": {"k_lf": {"file": "driver2012_lf_k"}},
        "method": {"kind": "optimise", "runs": 4},
    }
    inject(site, "crash", ivolume=1, vhotdisk=(319, 321))
    assert "FAIL" not in project.galcal("check")
    project.run("runs")
    assert len(calls(site)) == 5 * 2 + 2  # The fiducial model tries its second subvolume thrice.
    assert len(project.stored()) == 5
    assert "lost a subvolume" in project.galcal("status")

    project.study["simulator"]["subvolumes"] = 3
    project.run("runs")
    assert len(calls(site)) == 12 + 5 and len(project.stored()) == 5

    base = tmp_path / "galform" / site["parameter_file"]
    base.write_text("# A remark\n" + base.read_text())
    assert "needed now: 0" in project.run("-n")
    base.write_text(base.read_text().replace("vcut = 30", "vcut = 35"))
    assert "needed now: 5" in project.run("-n")


def test_the_published_study_plans_without_galform_but_does_not_start(tmp_path):
    project = Project(tmp_path / "work")
    project.config["study"] = "elliott-smg"
    assert "needed now: 59 parameter sets (1121 snapshots" in project.run("-n", "--quiet", "rules")
    assert "checkout: is not set" in project.run(ok=False)
    assert not project.results.exists()
