"""Other people's models, runs and workflows, and an installation away from the checkout."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import galcal
from galcal.home import HOME
from tests.report.browser import check_explorer
from tests.workflow.harness import BIN, TRUTH, Project

SCHECHTER = {"log_phi": -1.9, "m_star": -21.5, "alpha": -1.1}


def test_the_example_runs_unchanged_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=HOME, check=True, capture_output=True)
    unpack = [
        sys.executable,
        "-m",
        "zipfile",
        "-e",
        next(tmp_path.glob("*.whl")),
        tmp_path / "site",
    ]
    subprocess.run(unpack, check=True)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([BIN / "galcal", "init", tmp_path / "work"], env=environment, check=True)
    snakemake = [
        BIN / "snakemake",
        "--cores",
        "all",
        "--config",
        "study=examples/schechter/study.yaml",
    ]
    subprocess.run(snakemake, cwd=tmp_path / "work", env=environment, check=True)
    assert (tmp_path / "work/.snakemake/galcal/galcal").resolve() == tmp_path / "site/galcal"
    assert galcal.load(tmp_path / "work/results/schechter").best["objective"] < 0.02


def test_emulating_the_example_as_a_module_recovers_its_parameters(tmp_path):
    project = Project(tmp_path / "work")
    study = project.folder / "examples/schechter/study.yaml"
    study.write_text(
        study.read_text().replace("kind: optimise", "kind: emulate").replace("runs: 30", "runs: 60")
    )
    (project.folder / "profiles/default/config.yaml").unlink()
    (project.folder / "profiles/default").rmdir()
    (project.folder / "Snakefile").write_text(
        "from galcal.home import HOME\n"
        "module calibration:\n"
        "    snakefile: HOME / 'Snakefile'\n"
        "    config: {'study': 'examples/schechter/study.yaml', 'batch': 30}\n"
        "use rule * from calibration as galcal_*\n"
    )
    project.run("galcal_all")
    assert "Nothing to be done" in project.run("galcal_all")
    results = galcal.load(project.results / "schechter")
    assert results.best["parameters"] == pytest.approx(SCHECHTER, abs=0.02)
    assert results.summary["posterior"]["converged"]
    for name, truth in SCHECHTER.items():
        low, high = results.posterior[name].quantile([0.025, 0.975])
        assert low < truth < high < low + 0.2


def test_networks_train_on_imported_runs_whose_names_stay_text(tmp_path):
    project = Project(tmp_path / "work")
    slope, line = "=β $x_$ %", "<img onerror=window.injected=1 src=>"
    level, slopes = np.random.default_rng(0).random((2, 80)) * [[2], [1]]
    design = [f"r{i},{a},{b}" for i, (a, b) in enumerate(zip(level, slopes, strict=True))]
    outputs = [
        f"r{i},{line},{x},{10 ** (level[i] + slopes[i] * x)}" for i in range(80) for x in range(9)
    ]
    (project.folder / "design.csv").write_text("\n".join([f"run,level,{slope}", *design]))
    (project.folder / "outputs.csv").write_text("\n".join(["run,dataset,x,y", *outputs[::-1]]))
    command = [
        BIN / "galcal",
        "import",
        "old",
        "--parameters",
        "design.csv",
        "--outputs",
        "outputs.csv",
    ]
    subprocess.run(command, cwd=project.folder, check=True)
    project.study = {
        "name": "γ study; $(touch made)",
        "imports": ["old"],
        "parameters": {
            "level": {"range": [0, 2], "label": "</script><script>window.injected=1</script>"},
            slope: [0, 1],
        },
        "datasets": {line: {"file": "line.csv", "label": r"$\nonsense$ & co"}},
        "method": {"emulator": {"recipe": "residual", "members": 1}, "sampler": {"jobs": 1}},
        "figures": {"dpi": 40},
    }
    project.run()
    results = galcal.load(project.results / project.study["name"])
    assert project.calls() == [] and not (project.folder / "made").exists()
    assert results.summary["simulator"] == "imported" and len(results.runs) == 80
    assert results.posterior[slope].median() == pytest.approx(TRUTH["slope"], abs=0.03)
    assert results.summary["emulator"]["holdout"]["mean_error_dex"] < 0.1
    assert (results.root / "tables/parameters.csv").read_text().count("\n'=β") == 1
    assert r"=$\beta$ \$x\_\$ \%" in (results.root / "tables/parameters.tex").read_text()
    assert json.dumps(results.summary).count(str(tmp_path)) == 0
    check_explorer(results, tmp_path)
