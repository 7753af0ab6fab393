"""A filled template is read back by its format's own parser as the values that were given."""

import configparser
import json
import tomllib
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import yaml

from galcal.errors import InputError, ModelFailure
from tests.models.command_runs import make, run

WRITES = "true {parameters} && printf 'lf 1 1\\nlf 2 1' > {output}"
TEXT = """it's "<a&b>" \\n: {{n}} $HOME 100% α"""
VALUES = {
    "x": 0.1 + 0.2,
    "tiny": 1e-5,
    "n": 3,
    "name": TEXT,
    "word": "no",
    "on": True,
    "z": [1, 2.5],
}
AS_TEXT = {"x": "0.30000000000000004", "tiny": "1.0e-05", "n": "3", "on": "true", "z": "1 2.5"}


def filled(folder, name, text, values=VALUES, **block):
    (folder / name).write_bytes(text.encode(errors="surrogateescape"))
    simulator = make(folder, WRITES, template=name, **block)
    simulator.validate({}, values, [0.0])
    _, directory = run(simulator, {}, values)
    return (
        (directory / name.removesuffix(".template")).read_bytes().decode(errors="surrogateescape")
    )


def lines(pattern, separator="\n"):
    return separator.join(
        pattern.replace("KEY", key).replace("@", f"{{{{{key}}}}}") for key in VALUES
    )


def test_yaml_bare_and_in_either_quotes(tmp_path):
    text = lines("'KEY': @") + "\nmore: {a: {b: {{n}}}, c: '{{name}}/x', d: \"{{name}}\", e: ${E}}"
    more = {"a": {"b": 3}, "c": TEXT + "/x", "d": TEXT, "e": "$E"}
    found = yaml.safe_load(filled(tmp_path, "p.yml", text.replace("${E}", "$E")))
    assert found == VALUES | {"more": more} and type(found["n"]) is int


def test_json_and_toml(tmp_path):
    assert json.loads(filled(tmp_path, "p.json", "{" + lines('"KEY": @', ",") + "}")) == VALUES
    assert tomllib.loads(filled(tmp_path, "p.toml.template", lines("KEY = @"))) == VALUES


def test_xml(tmp_path):
    text = "<p><!-- {{old}} -->" + lines('<KEY value="@">@</KEY>') + "<q value='{$a}%'/></p>"
    root = ET.fromstring(filled(tmp_path, "p.xml", text))
    expected = VALUES | AS_TEXT
    assert {e.tag: e.get("value") for e in root} == expected | {"q": "{$a}%"}
    assert {e.tag: e.text for e in root} == expected | {"q": None}


def test_ini(tmp_path):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(filled(tmp_path, "p.ini", f"[s]\nown = %(a)s ${{b}}\n{lines('KEY = @')}"))
    assert dict(parser["s"]) == VALUES | AS_TEXT | {"own": "%(a)s ${b}"}


def test_a_fortran_namelist(tmp_path):
    text = '$in a%b={{n}}, on={{on}}, z={{z}}, s={{s}}, t="{{s}}/x!" ! {{old}}\n$end'
    values = {"n": 3, "on": True, "z": [1, 2.5], "s": 'it\'s "a"'}
    assert filled(tmp_path, "p.nml", text, values) == (
        '$in a%b=3, on=.true., z=1, 2.5, s=\'it\'\'s "a"\', t="it\'s ""a""/x!" ! {{old}}\n$end'
    )


def test_all_else_passes_through_byte_for_byte(tmp_path):
    own = "% \udce9t\udce9 {{old}}\r\nm = {{1, 2}, {3, 4}} {{5,6}} {x} $y %z\r\n"
    assert filled(tmp_path, "p.par", own + "z [{{z|; }}]", {"z": [1, 2]}) == own + "z [1; 2]"


def test_floats_read_back_exactly_and_standard_integers_stay_integers(tmp_path):
    (tmp_path / "p.par").write_text("{{x}} {{steps}} {{seed}} {{output}}")
    simulator = make(tmp_path, "true {parameters}", template="p.par", fiducial={"steps": 10})
    assert simulator.best_fit_name == "best_fit.par"
    rng = np.random.default_rng(0)
    for x in rng.normal(size=200) * 10.0 ** rng.integers(-300, 300, 200):
        first, *rest = simulator.best_fit_file(simulator.fiducial({}) | {"x": x}, {}).split()
        assert (float(first), rest) == (x, ["10", "1", "output.csv"])


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        ("a {{a}}\nb {{bb}}", {"b": 1}, r"line 2: \{\{bb\}\} has no value.*Did you mean 'b'"),
        ("a 1", {}, r"parameters.a would not reach the model"),
        ("a 1 % {{a}}\n# a {{a}}", {}, r"no \{\{a\}\} outside comments"),
        ("a {{a}}", {"mode": 2}, "overrides.mode would not reach"),
        ("a {{a}} {{seed}}", {"seed": 2}, "overrides.seed: galcal fills in"),
        ("a {{a}} {{b}}", {"b": "1\nc 2"}, "line 1: b:.*line break"),
        ("a {{a}} '{{b}}'", {"b": "it's"}, "quotation mark"),
        ("a {{a}} {{snapshot}}", {}, "redshift_list"),
    ],
)
def test_what_would_not_reach_the_model_is_refused_before_any_run(
    tmp_path, text, overrides, message
):
    (tmp_path / "p.par").write_text(text)
    with pytest.raises(InputError, match=message):
        make(tmp_path, WRITES, template="p.par").validate({"a": (0, 1)}, overrides, [0.0])


@pytest.mark.parametrize(
    ("told", "message"), [("{redshifts}", "cannot be told apart"), ("{redshift}", "not one")]
)
def test_joint_snapshots_must_be_asked_for_together_and_told_apart(tmp_path, told, message):
    with pytest.raises(InputError, match=message):
        make(tmp_path, f"{WRITES} {told}", joint_snapshots=True).validate({}, {}, [0.0, 1.0])


def test_the_command_may_not_name_the_unfilled_template(tmp_path):
    (tmp_path / "p.par").write_text("{{a}}")
    with pytest.raises(InputError, match="unfilled template"):
        make(tmp_path, "cat p.par", template="p.par").validate({"a": (0, 1)}, {}, [0.0])


def test_values_are_the_identity_while_comments_and_named_files_are_watched(tmp_path):
    (study := tmp_path / "study").mkdir()
    (trees := tmp_path / "tree_9.0.dat").touch()
    (path := study / "p.par").write_text("a {{a}}\nb 1\ntrees {{study_dir}}/../tree_9\n")
    simulator = make(study, WRITES, template="p.par")
    before = simulator.identity()
    assert {path, trees} <= {each.resolve() for each in simulator.surroundings().values()}
    path.write_text("% A remark\n\n" + path.read_text())
    assert simulator.identity() == before
    path.write_text(path.read_text().replace("b 1", "b 2"))
    assert simulator.identity() != before


def test_a_model_with_names_of_its_own_writes_all_snapshots_at_once(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/level").write_text("7")
    (tmp_path / "in.txt").write_text("{{redshifts}}\n")
    (tmp_path / "go.sh").write_text(
        'for z in $(cat in.txt); do for set in a b; do\n  printf "$set 1 $(cat data/level)\\n'
        '$set 2 $z" > out/$(printf "${set}_%.2f.txt" $z)\ndone; done\n'
    )
    block = {"template": "in.txt", "links": ["data"], "output": "out/*_{redshift:.2f}.txt"}
    simulator = make(tmp_path, "bash go.sh", **block)
    simulator.validate({}, {}, [0.5, 2.0])
    outputs, _ = run(simulator, redshifts=[0.5, 2.0])
    assert simulator.joint_snapshots
    assert [(o.tables["a"][1, 0], o.tables["b"][1, 1]) for o in outputs] == [(7, 0.5), (7, 2)]
    with pytest.raises(ModelFailure, match=r"no output out/\*_0.500.txt.*out/a_0.50.txt"):
        block["output"] = "out/*_{redshift:.3f}.txt"
        run(make(tmp_path, "bash go.sh", **block), redshifts=[0.5])


@pytest.mark.parametrize(
    "block", [{"output": "../a"}, {"output": "/a"}, {"output": "data/a", "links": ["data"]}]
)
def test_output_that_runs_would_share_is_refused(tmp_path, block):
    with pytest.raises(InputError, match="output"):
        make(tmp_path, WRITES, **block)
