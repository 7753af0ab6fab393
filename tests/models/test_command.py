import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from galcal import files
from galcal.errors import InputError, ModelFailure, ModelTimeout
from galcal.home import HOME
from galcal.models.base import Request
from galcal.models.command.settings import CommandSettings
from galcal.models.command.simulator import CommandSimulator

USUAL = "python {study_dir}/model.py {parameters} {output}"
MODEL = """\
import json, sys
from pathlib import Path
import helper
Path(__file__).with_name("seen.json").write_text(json.dumps(sys.argv[1:]))
a = json.loads(Path(sys.argv[1]).read_text())["a"]
Path(sys.argv[2]).write_text(f"dataset,x,y\\nlf,2,{a}\\nextra,1,1\\nlf,1,{helper.Y}\\n")
"""


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "it's $(touch oops) {seed} α"
    folder.mkdir()
    (folder / "model.py").write_text(MODEL)
    (folder / "helper.py").write_text("Y = 0\n")
    return folder


def make(study, command=USUAL, **settings):
    return CommandSimulator(CommandSettings(command=command, study_dir=study, **settings), study)


def run(simulator, parameters=None, overrides=None, attempt=0, redshift=0.0):
    directory = Path(tempfile.mkdtemp(dir=simulator.settings.study_dir))
    request = Request(
        parameters or {"a": 3.5},
        overrides or {},
        [redshift],
        0,
        attempt,
        directory,
        directory / "log",
    )
    (output,) = simulator.run(request)
    return output


def run_writing(study, text):
    (study / "given.txt").write_bytes(text.encode())
    return run(make(study, "cp given.txt {output}")).tables


def test_curves_are_sorted_and_placeholders_stay_text(study, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    simulator = make(study, USUAL + " '{study_dir}' --z={redshift} \"{seed} $HOME\"", seed=7)
    simulator.require_installed({}, {}, simulator.tables())
    output = run(simulator, overrides={"mode": ["x", True]}, redshift=0.5)
    assert {name: curve.tolist() for name, curve in output.tables.items()} == {
        "lf": [[1, 2], [0, 3.5]],
        "extra": [[1], [1]],
    }
    parameters, _, *rest = json.loads((study / "seen.json").read_text())
    assert rest == [str(study), "--z=0.5", "7 $HOME"]
    assert json.loads(Path(parameters).read_text()) == {"a": 3.5, "mode": ["x", True]}
    assert not list(study.parent.rglob("oops"))
    assert [run(simulator, attempt=attempt).seed for attempt in range(3)] == [7, 7, 8]


def test_pipes_redirections_and_relative_paths_work(study):
    command = (
        "N=1 python model.py {parameters} raw.csv 2>&1 && cat raw.csv | grep -v extra >{output}"
    )
    simulator = make(study, command)
    simulator.require_installed({}, {}, simulator.tables())
    assert run(simulator).tables.keys() == {"lf"}
    assert not (study / "raw.csv").exists()
    with pytest.raises(ModelFailure, match="status 1"):
        run(make(study, "false | cat > {output}"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# note\r\nDataset;X;Y\r\nlf;2;1.0D-3\r\nlf;1;0\r\n",
        "lf 1 0\nlf 2 0.001\nlf 2 1e-3",
        "y,dataset,x,error\n0,lf,1,9\n0.001,lf,2,9\n",
    ],
)
def test_output_is_read_as_it_is_found(study, text):
    assert run_writing(study, text)["lf"].tolist() == [[1, 2], [0, 0.001]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("lf,1,1\nlf,2,nan\n", "line 3: y is missing or not finite"),
        ("lf,1,nan\nlf,2,1\n", "line 2: y is missing or not finite"),
        ("lf,1,1\nlf,2,inf\n", "line 3: 'inf'"),
        ("lf,1,inf\nlf,2,1\n", "line 2: 'inf'"),
        ("lf,1,1\nlf,2,1e999\n", "line 3: .*finite"),
        ("lf,1,1\nlf,2,1\nlf,1,2\n", "line 4: x = 1 came before"),
        ("lf,1,1\nlf,2", "line 3: y is missing"),
        ("lf,1,1\n,2,1\n", "line 3: no data set"),
        ("lf,1,1.0e-01\nlf,2,1.0e-02\nlf,3,1.0e-03\nlf,4,1.0e-0", "line 5: the file is cut short"),
        ("", "no rows"),
    ],
)
def test_bad_output_is_a_failure_that_names_the_line(study, rows, message):
    with pytest.raises(ModelFailure, match=f"^The output.*{message}"):
        run_writing(study, "dataset,x,y\n" + rows)


def test_no_output_and_a_time_out(study):
    with pytest.raises(ModelFailure, match=r"wrote no output.*printed: sorry"):
        run(make(study, "echo {output} && echo sorry"))
    with pytest.raises(ModelTimeout):
        run(make(study, "sleep 60 > {output}", time_limit=0.1))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("python model.py {parameters}", "must write its result to {output}"),
        ("python model.py {paramters} {output}", "Did you mean 'parameters'"),
        ("python model.py {output}", "must read {parameters}"),
        ("python 'model.py {parameters} {output}", "stray quote"),
        ("sh -c 'model {parameters} {output}'", "run as code"),
        (USUAL, "needs {redshift}"),
        ("no-such-model {parameters} {output} {redshift}", "'no-such-model' was not found"),
        ("./model.py {parameters} {output} {redshift}", "not executable"),
        ("python {study_dir}/modle.py {parameters} {output} {redshift}", "modle.py' was not found"),
    ],
)
def test_a_bad_command_is_refused_before_any_run(study, command, message):
    with pytest.raises(InputError, match=f"^simulator.command.*{message}"):
        simulator = make(study, command)
        simulator.validate({"a": (0, 1)}, {}, [0.0, 1.0])
        simulator.require_installed({}, {}, simulator.tables())


@pytest.mark.parametrize("name", ["model.py", "helper.py", "a.ini", "data/table", "bin/solver"])
def test_editing_what_the_model_depends_on_changes_its_identity(study, monkeypatch, name):
    for path in (study / "a.ini", study / "data/table", study / "bin/solver"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("1\n")
        path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{study / 'bin'}:/usr/bin:/bin")
    command = USUAL + " --config={study_dir}/a.ini && nice -n 5 solver"
    simulator = make(study, command, files=[study / "data"])
    before = simulator.identity()
    with (study / name).open("a") as file:
        file.write("Z = 2\n")
    assert simulator.identity() != before


def test_identity_ignores_places_the_interpreter_and_unrelated_files(study, tmp_path):
    before = make(study, USUAL + " {study_dir}").identity()
    moved = Path(shutil.move(study, tmp_path / "moved"))
    (moved / "plot.py").write_text("")
    command = USUAL.replace("python", f"{sys.executable} ") + " {study_dir}"
    assert make(moved, command, time_limit=5, label="x", seed=9).identity() == before
    seeded = [make(moved, USUAL + " {seed}", seed=seed).identity() for seed in (1, 2)]
    assert seeded[0] != seeded[1]


def test_quoted_operators_are_words_and_descriptors_are_not(study):
    run(make(study, USUAL + " '|' \\; 2 '' x>noise 2>>noise"))
    assert json.loads((study / "seen.json").read_text())[2:] == ["|", ";", "2", "", "x"]


def test_replicates_get_seeds_of_their_own(study):
    simulator = make(study, USUAL + " {seed}")
    requests = [Request({"a": 1}, {}, [0.0], n, 0, study, study / "log") for n in range(3)]
    assert len({simulator.run(request)[0].seed for request in requests}) == 3
    assert make(study).replicates == 0


def test_a_large_unchanged_file_is_hashed_once(study, monkeypatch):
    (study / "big.dat").write_bytes(bytes(3_000_000))
    monkeypatch.setenv("XDG_CACHE_HOME", str(study / ".cache"))
    monkeypatch.setattr(files.time, "time_ns", lambda: 2**62)
    read, hash_content = [], files._content_digest
    monkeypatch.setattr(files, "_content_digest", lambda p: read.append(p.name) or hash_content(p))
    simulator = make(study, USUAL + " big.dat")
    before = simulator.identity()
    files._remembered_digest.cache_clear()  # as in another job
    assert simulator.identity() == before and read.count("big.dat") == 1
    (study / "big.dat").write_bytes(bytes(3_000_000) + b"1")
    assert simulator.identity() != before


def test_the_schechter_example_integrates_to_its_closed_form(tmp_path):
    example = HOME / "examples/schechter"
    simulator = make(Path(shutil.copytree(example, tmp_path / "example")))
    x, y = run(simulator, {"log_phi": -2, "m_star": -21, "alpha": 0, "offset": 0}).tables["lf"]
    assert np.trapezoid(y, x) == pytest.approx(0.01 * np.exp(-(10**-2.4)), rel=1e-3)
