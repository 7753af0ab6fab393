"""An edit to the model is noticed however it is reached; other edits cost next to nothing."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from galcal.errors import InputError
from galcal.models.installed import shared_libraries
from galcal.store.runfile import read_run

RUNS = 8
USUAL = "python -S model.py {parameters} {output}"
ONLY_WHERE_STEEP = "def scale(p):\n    return {} if p['alpha'] < -1.4 else 1\n"


def wrapper(desk):
    desk.write("../elsewhere/real.py", (desk.folder / "model.py").read_text())
    desk.write("go.sh", 'HERE=$(dirname "$0")\nexec python -S "$HERE/../elsewhere/real.py" "$@"\n')
    return "sh go.sh {parameters} {output}", "../elsewhere/real.py"


def module(desk):
    return "cd {study_dir} && python -S -m model {parameters} {output}", "model.py"


def folder(desk):
    desk.write("../program/__main__.py", (desk.folder / "model.py").read_text())
    return "python -S {study_dir}/../program {parameters} {output}", "../program/__main__.py"


@pytest.mark.parametrize("reach", [wrapper, module, folder])
def test_an_edit_to_code_makes_new_runs_and_undoing_it_none(desk, reach):
    desk.study["simulator"]["command"], name = reach(desk)
    text = (desk.folder / name).read_text()
    assert (desk.run(), desk.run()) == (RUNS, 0)
    desk.write(name, text.replace("0.921", "0.5"))
    assert desk.run() == RUNS
    desk.write(name, text)
    assert desk.run() == 0


def test_an_edit_that_changes_only_part_of_the_ranges(desk):
    desk.write_model("import helper; factor = helper.scale(p)")
    desk.write("helper.py", ONLY_WHERE_STEEP.format(1))
    desk.run()
    desk.write("helper.py", ONLY_WHERE_STEEP.format(20))
    assert desk.run() == RUNS


@pytest.mark.parametrize(("listed", "repeats"), [(["tables/"], 0), ([], 2)])
def test_a_table_behind_a_link(desk, listed, repeats):
    real = desk.write("../real/k.dat", "1")
    (desk.folder / "tables").mkdir()
    (desk.folder / "tables/cooling").symlink_to(real.parent)
    desk.write_model("factor = float(open(here + '/tab' + 'les/cooling/k' + '.dat').read())")
    desk.study["simulator"]["files"] = listed
    desk.run()
    real.write_text("10")
    assert desk.run() == RUNS + repeats
    assert len(desk.stored()) == 2 * RUNS
    real.write_text("1")
    assert desk.run() == 0


def test_an_installed_package(desk):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", desk.root / "env"], check=True)
    package = next(desk.root.glob("env/lib/*/site-packages")) / "physics"
    package.mkdir()
    (package / "__init__.py").write_text(ONLY_WHERE_STEEP.format(1))
    desk.write_model("import physics; factor = physics.scale(p)")
    desk.study["simulator"]["command"] = (
        f"{desk.root}/env/bin/python model.py {{parameters}} {{output}}"
    )
    desk.run()
    (package / "__init__.py").write_text(ONLY_WHERE_STEEP.format(20))
    desk.run()
    assert len(desk.stored()) == 2 * RUNS


def test_other_files_cost_one_repeat_at_most_and_can_be_ignored(desk):
    names = ("notes.md", "plot.py", "scratch/a.txt")
    desk.study["simulator"]["ignore"] = ["scratch/"]
    for name in names:
        desk.write(name, "# 1")
    desk.run()
    costs = []
    for name in (*names, "new.txt"):
        desk.write(name, "# 2")
        costs.append(desk.run())
    assert costs == [0, 1, 0, 0]
    assert len(desk.stored()) == RUNS


@pytest.mark.parametrize(
    ("repeats", "cost"),
    [([1.02, 0.99], 2), ([1.05, 1.051, 0.97], 3), ([2, 2.02, 1.98, 2.03, 1.97], 5 + RUNS)],
)
def test_a_model_with_no_seed_is_taken_for_edited_only_beyond_its_scatter(desk, repeats, cost):
    desk.write_model(f"factor = dict(enumerate({repeats}, {RUNS + 1})).get(count, 1)")
    desk.write("notes.txt", "1")
    desk.run()
    desk.write("notes.txt", "2")
    assert desk.run() == cost


def test_a_file_that_the_model_itself_writes_is_no_edit(desk):
    desk.write_model("open(here + '/tally', 'a').write('x')")
    desk.study["method"]["runs"] = 12
    assert (desk.run(), desk.run()) == (12, 0)


def test_moving_the_study_costs_nothing(desk, tmp_path):
    desk.write("table.dat", "1")
    desk.run()
    desk.folder = shutil.move(desk.folder, tmp_path / "moved")
    desk.path = desk.folder / "study.yaml"
    assert desk.run() == 0


def test_runs_made_after_an_edit_in_mid_round_never_pass_for_the_old_model(desk):
    table = desk.write("k.dat", "1")
    edit = "count == 5 and open(here + '/k.dat', 'w').write('10')"
    desk.write_model(f"{edit}\nfactor = float(open(here + '/k.dat').read())")
    with pytest.raises(InputError, match="edited while the campaign ran"):
        desk.run()
    table.write_text("1")
    desk.run()
    fresh = [read_run(path)[0].tables["lf"][1, -1] for path in desk.stored()]
    assert len(fresh) == RUNS and len(desk.calls()) == RUNS + 2 + 4


def environment(desk, where):
    """The model imports a package, which imports the module that is returned."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", where], check=True)
    packages = next(where.glob("lib/*/site-packages"))
    (packages / "physics.py").write_text("from constants import K\n")
    (packages / "constants.py").write_text("K = 1\n")
    desk.write_model("import physics; factor = physics.K")
    return packages / "constants.py"


def own_python(desk, monkeypatch):
    return ".env/bin/python model.py", environment(desk, desk.folder / ".env")


def activated_python(desk, monkeypatch):
    desk.write("go.sh", f'. {desk.root}/env/bin/activate\npython {desk.folder}/model.py "$@"\n')
    return "bash go.sh", environment(desk, desk.root / "env")


def program_on_path(desk, monkeypatch):
    (program := desk.write("../bin/sam", "#!/bin/sh\necho 1\n")).chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent.resolve()}:{os.environ['PATH']}")
    desk.write_model("factor = float(os.popen('sam').read())")
    return "python -S model.py", program


def behind_a_variable(desk, monkeypatch):
    monkeypatch.setenv("SAM", str(desk.root / "sam"))
    desk.write_model("factor = float(os.popen('cat $SAM/k').read())")
    return "python -S model.py", desk.write("../sam/k", "1")


def named_in_settings(desk, monkeypatch):
    desk.write("base.cfg", str((table := desk.write("../data/k.dat", "1")).resolve()))
    desk.write_model("factor = float(open(open(os.environ['BASE']).read()).read())")
    return "BASE=base.cfg python -S model.py", table


@pytest.mark.parametrize(
    "reach", [own_python, activated_python, program_on_path, behind_a_variable, named_in_settings]
)
def test_an_edit_far_from_the_command_is_noticed(desk, monkeypatch, reach):
    start, file = reach(desk, monkeypatch)
    desk.study["simulator"]["command"] = f"{start} {{parameters}} {{output}}"
    desk.run()
    file.write_text(file.read_text().replace("1", "10"))
    desk.run()
    assert len(desk.stored()) == 2 * RUNS


def test_a_programs_own_libraries_are_watched(tmp_path, monkeypatch):
    listing = subprocess.check_output(["ldd", "/bin/bash"], text=True)
    copy = shutil.copy(re.search(r"=> (/\S+)", listing)[1], tmp_path)
    assert shared_libraries([Path("/bin/bash")]) == []
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert shared_libraries([Path("/bin/bash"), Path(__file__)]) == [Path(copy)]


def test_a_folder_whose_names_resemble_galcals_is_watched(desk):
    desk.write("setup/rounds/first", "")
    settings = desk.write("setup/run.json", "1")
    desk.write_model("factor = float(open(here + '/setup/run.json').read())")
    desk.run()
    settings.write_text("10")
    desk.run()
    assert len(desk.stored()) == 2 * RUNS
