"""The model is run as the study says, in a folder that is the study's alone."""

import json
import shutil
from pathlib import Path

import pytest

from galcal.campaign.points import imported_points
from galcal.campaign.table import read_tables
from galcal.cli import main
from galcal.errors import InputError
from tests.campaign.desk import TRUTH, X, schechter

WITH_REDSHIFT = "python -S model.py {parameters} {output} {redshift}"


def galcal(desk, *arguments):
    desk.open()
    main([*arguments, str(desk.path), "--results", str(desk.results)])


def import_runs(desk, rows):
    design = [",".join(["run", *rows[0]])]
    design += [",".join(map(str, [n, *row.values()])) for n, row in enumerate(rows)]
    outputs = [f"{n},lf,{x},{schechter(row, x)}" for n, row in enumerate(rows) for x in X]
    paths = (
        desk.write("../d.csv", "\n".join(design)),
        desk.write("../o.csv", "\n".join(["run,dataset,x,y", *outputs])),
    )
    main(
        [
            "import",
            "old",
            f"--parameters={paths[0]}",
            f"--outputs={paths[1]}",
            f"--results={desk.results}",
        ]
    )
    desk.study["imports"] = ["old"]


def test_a_variants_override_beats_the_fiducial_value(desk):
    desk.study["simulator"]["fiducial"] = {"factor": 1}
    desk.study["variants"] = {"plain": {}, "double": {"overrides": {"factor": 2}}}
    desk.run()
    assert sorted(p["factor"] for p, _ in desk.calls()) == [1] * 8 + [2] * 8


def test_whole_numbers_reach_the_model_whole(desk):
    desk.study["parameters"] |= {"bins": 41, "steps": {"range": [1, 4], "integer": True}}
    desk.run()
    assert {(type(p["bins"]), type(p["steps"])) for p, _ in desk.calls()} == {(int, int)}
    assert {p["steps"] for p, _ in desk.calls()} == {1, 2, 3, 4}


def test_data_are_fitted_at_their_redshift_or_refused(desk):
    desk.study["simulator"]["command"] = WITH_REDSHIFT
    desk.study["datasets"]["lf"]["redshift"] = 2
    desk.run()
    assert {tuple(z) for _, z in desk.calls()} == {("2.0",)}
    for snapshots in ([0], [0, 6]):
        desk.study["snapshots"] = snapshots
        with pytest.raises(InputError, match=r"datasets\.lf: .*snapshots"):
            desk.open()


def test_imported_runs_serve_only_the_variants_that_they_match(desk):
    rows = [TRUTH | {"log_phi": -3.75 + n / 4, "factor": 1 + n % 2} for n in range(12)]
    import_runs(desk, rows)
    desk.study["overrides"] = {"factor": 1}
    desk.study["variants"] = {
        "a": {},
        "b": {"overrides": {"factor": 2}},
        "c": {"overrides": {"mode": "x"}},
    }
    setup = desk.open()
    found = {name: imported_points(setup, name) for name in "abc"}
    factors = [[p.parameters["factor"] for p in points] for points, _ in found.values()]
    assert factors == [[1] * 4, [2] * 5, []]
    assert "8 of 12 imported runs" in found["a"][1][0] and "3 by log_phi" in found["a"][1][0]


def test_check_refuses_what_the_workflow_would(desk, capsys):
    import_runs(desk, [TRUTH | {"nuisance": n} for n in range(3)])
    with pytest.raises(InputError, match="add 'nuisance', which varies"):
        desk.open()
    del desk.study["imports"]
    desk.study["datasets"]["counts"] = {"file": "lf.csv"}
    with pytest.raises(SystemExit, match="checks failed"):
        galcal(desk, "check", "--first-run")
    assert "FAIL  first run, counts: the output has no data set 'counts'" in capsys.readouterr().out


def test_the_first_run_is_one_of_the_campaigns(desk, capsys):
    galcal(desk, "check", "--first-run")
    assert "ok    first run, lf" in capsys.readouterr().out
    assert (desk.results / "s/check.png").exists()
    assert desk.run() == 7
    galcal(desk, "check", "--json")
    read = json.loads(capsys.readouterr().out)["datasets"]["lf"]
    assert read["x"] == X and read["y"] == pytest.approx([schechter(TRUTH, x) for x in X])


def test_edits_that_cannot_change_the_fit_cost_no_run(desk):
    desk.run()
    desk.study["datasets"]["lf"]["weight"] = 2
    assert desk.run() == 0
    desk.study["objective"] = {"divide_by": "datasets"}
    desk.study["method"] |= {"sampler": {"jobs": 3}, "first_design": 6}
    assert desk.run() == 0


def test_another_study_learns_from_the_stored_runs_in_its_ranges(desk):
    desk.study["method"]["runs"] = 16
    desk.run()
    inside = sum(p["alpha"] < -0.9 for p, _ in desk.calls())
    desk.path, desk.study["name"] = desk.folder / "twin.yaml", "twin"
    assert desk.run() == 0
    desk.path = desk.folder / "other.yaml"
    desk.study |= {"name": "other", "seed": 5, "method": {"kind": "optimise", "runs": 4}}
    desk.study["parameters"]["alpha"] = [-1.6, -0.9]
    assert desk.run() == 4
    first = json.loads(next(desk.results.glob("other/ledger/*/000000.json")).read_text())
    assert first["roles"] == ["reused"] * inside and inside >= 8


@pytest.mark.parametrize("named", [False, True])
def test_two_files_never_share_a_folder(desk, named):
    if not named:
        del desk.study["name"]
    desk.run()
    desk.path = shutil.copytree(desk.folder, desk.root / "other") / "study.yaml"
    desk.study["seed"] = 2
    with pytest.raises(InputError, match=r"results of another study.*`name` of its own"):
        desk.open()


def test_results_never_go_where_the_inputs_or_the_users_files_are(desk):
    (mine := desk.results / "s/tables/parameters.csv").parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(InputError, match=r"parameters\.csv is not galcal's"):
        desk.run()
    desk.results, desk.study["name"] = desk.root, "study"
    with pytest.raises(InputError, match="holds the study's own"):
        desk.open()
    assert mine.read_text() == "mine" and not desk.calls()


def test_one_curve_never_serves_two_redshifts(desk):
    desk.write("model.py", (desk.folder / "model.py").read_text().replace('f"lf,', 'f"k_lf,'))
    entry = {"file": "lf.csv", "statistic": "k_lf"}
    desk.study["datasets"] = {"near": entry, "also_near": entry}
    assert desk.run() == 8
    desk.study["datasets"] = {"near": entry, "far": entry | {"redshift": 2}}
    with pytest.raises(InputError, match="no data set 'far'"):
        desk.run()


def test_a_cheap_version_explores_within_the_budget_and_is_never_the_best_fit(desk):
    desk.write_model('factor = 1.3 if sys.argv[3:] == ["rough"] else 1')
    command = desk.study["simulator"]["command"]
    desk.study["simulator"]["cheap"] = {"command": f"{command} rough", "cost": 0.25}
    desk.study["method"] = {"kind": "optimise", "runs": 24, "per_round": 6}
    desk.run()
    full = [values for values, words in desk.calls() if not words]
    assert (len(full), len(desk.calls()) - len(full)) == (19, 17)  # 19 + 17 / 4 is 23.25
    table = read_tables(Path(desk.campaign.rounds.table("final")))["main"]
    assert sorted(table.values[table.rows(), 0]) == sorted(values["alpha"] for values in full)
    assert desk.run() == 0
