"""`galcal.calibrate` on Python functions, and on whatever small study chance draws."""

import functools
import json
import math
import os
import subprocess
import sys
import textwrap
import types

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import galcal
from galcal.campaign.campaign import Campaign
from galcal.campaign.config import Config
from galcal.campaign.validate import open_content
from galcal.errors import InputError
from galcal.jobs.in_process import make
from galcal.store.store import Store

X = np.arange(6.0)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("line.csv", np.c_[X, 10 ** (1 + 0.3 * X)], delimiter=",")
    return {
        "parameters": {"chain": [0, 2]},
        "datasets": {"line": {"file": "line.csv"}},
        "method": {"kind": "optimise", "runs": 4, "sampler": {"jobs": 1}},
        "figures": {"dpi": 40},
    }


def line(p, slope=0.3):
    return {"line": (X, 10 ** (p["chain"] + slope * X))}


def new_runs(study, function):
    """Make the runs of a campaign, with no report."""
    config, content = Config(), study | {"simulator": {"kind": "function"}}
    before = len(list(Store(config.results_path).described()))
    setup = open_content(content, config.results_path.with_name("study.yaml"), config, function)
    with Campaign(setup, config.resources.simulate) as campaign:
        while (step := campaign.advance(1, execute=True)).ending != "report":
            make(campaign, step)
    return len(list(setup.store.described())) - before


def test_one_parameter_named_chain_is_fitted_and_an_interrupted_call_goes_on(study):
    calls, study["method"]["runs"] = [], 12

    def model(p):
        calls.append(p)
        if len(calls) == 6:
            raise KeyboardInterrupt
        return line(p)

    with pytest.raises(KeyboardInterrupt):
        galcal.calibrate(study, model)
    results = galcal.calibrate(study, model)
    assert results.best["parameters"]["chain"] == pytest.approx(1, abs=0.01)
    assert results.posterior["chain"].median() == pytest.approx(1, abs=0.05)
    assert results.summary == json.loads((results.root / "summary.json").read_text())
    assert galcal.calibrate(study, model).best == results.best
    assert len(calls) == 12 + 1 and (results.root / "report.html").exists()


def closure(slope):
    return lambda p: line(p, slope)


def over_an_array(slope):
    table = np.array([slope])
    return lambda p: line(p, table[0])


def with_a_global(slope):
    scope = {"__name__": "__main__", "line": line, "SLOPE": slope}
    exec("def inner(p): return line(p, SLOPE)\ndef model(p): return inner(p)", scope)
    return scope["model"]


def from_a_module(slope):
    module = types.ModuleType("settings")
    module.SLOPE = slope
    return lambda p: line(p, module.SLOPE)


class Counting:
    def __init__(self, slope):
        self.options, self.calls = {"slope": slope}, 0

    def __call__(self, p):
        self.calls += 1
        self.options.update(p)
        return line(self.options, self.options["slope"])


@pytest.mark.parametrize(
    "build",
    [
        closure,
        over_an_array,
        with_a_global,
        from_a_module,
        Counting,
        lambda slope: Counting(slope).__call__,
        lambda slope: functools.partial(line, slope=slope),
        lambda slope: eval(f"lambda p: line(p, {slope})"),
        lambda slope: lambda p, slope=slope: line(p, slope),
    ],
)
def test_no_function_is_served_anothers_runs_and_each_finds_its_own(study, build):
    first = build(0.3)
    costs = [new_runs(study, f) for f in (first, first, build(0.4), build(0.3))]
    assert costs == [4, 0, 4, 0]


def test_a_file_that_the_function_reads_is_part_of_it(study, tmp_path):
    def model(p):
        return line(p, float(np.loadtxt("slope.txt")))

    costs = []
    for text in ("0.3", "0.30", "0.4"):
        (tmp_path / "slope.txt").write_text(text)
        costs.append(new_runs(study, model))
    assert costs == [4, 0, 4]


def test_a_function_that_returns_something_else_is_told_so(study):
    with pytest.raises(InputError, match="must return a mapping"):
        galcal.calibrate(study, lambda p: X)


MODEL = """\
import json, math, sys
p, z = json.load(open(sys.argv[1])), float(sys.argv[3])
level = sum(math.sin(n + v) for n, (_, v) in enumerate(sorted(p.items()))) / 3 + z / 10
rows = [f"lf,{x},{10 ** (level - x / 5)}" for x in range(6)]
rows += [f"given,{n},{v + 100}" for n, (_, v) in enumerate(sorted(p.items()))] + [f"z,0,{z + 1}"]
open(sys.argv[2], "w").write("\\n".join(["dataset,x,y", *rows]))
"""
NAMES = ["chain", "draw", "id", "role", "objective", "x", "007", "=α $β", "a b", "lp", "error_lf"]


@st.composite
def studies(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    kinds = [[-1, 2], {"range": [0.1, 10], "log": True}, {"range": [1, 40], "integer": True}]
    kinds += [{"range": [0, 3], "prior": {"normal": [1, 0.5]}}, 0.5]
    changes = [
        {},
        {"overrides": {"knob": 2}},
        {"parameters": {names[-1]: 1}},
        {"weights": {"lf": 3}},
    ]
    variants = st.dictionaries(st.sampled_from(NAMES), st.sampled_from(changes), max_size=2)
    return {
        "simulator": {
            "kind": "command",
            "command": "python -S model.py {parameters} {output} {redshift}",
            "fiducial": {"knob": 1} | draw(st.sampled_from([{}, dict.fromkeys(names, 1)])),
        },
        "parameters": {name: draw(st.sampled_from(kinds)) for name in names},
        "variants": draw(variants),
        "snapshots": draw(st.sampled_from([[], [1], [0, 1], [0]])),
        "datasets": {"lf": {"file": "lf.csv", "redshift": draw(st.sampled_from([0, 1]))}},
        "method": {
            "kind": draw(st.sampled_from(["emulate", "optimise"])),
            "runs": draw(st.integers(5, 16)),
            "sampler": {"kind": "metropolis", "jobs": 1, "chains": 4, "steps": 100},
        },
        "batch": 50,
        "figures": {"dpi": 30},
    }


def is_as_given(study, variant, values):
    """Whether a run had exactly the values that this variant may give it."""
    own = study["variants"].get(variant, {})
    expected = study["simulator"]["fiducial"] | study["parameters"]
    expected |= own.get("parameters", {}) | own.get("overrides", {})
    spans = {k: v["range"] if isinstance(v, dict) else np.resize(v, 2) for k, v in expected.items()}
    return values.keys() == spans.keys() and all(a <= values[k] <= b for k, (a, b) in spans.items())


@settings(
    max_examples=int(os.environ.get("GALCAL_EXAMPLES", "10")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    phases=["generate"],
)
@given(studies())
def test_any_study_ends_in_a_report_or_is_refused_before_a_run(tmp_path_factory, study):
    from galcal.store.runfile import read_run

    folder = tmp_path_factory.mktemp("drawn")
    (folder / "model.py").write_text(MODEL)
    (folder / "lf.csv").write_text("".join(f"{x},{10 ** (-x / 5)}\n" for x in range(6)))
    (folder / "study.yaml").write_text(json.dumps(study))
    store = Store(folder / "results")
    try:
        results = galcal.calibrate(
            folder / "study.yaml", results=folder / "results", progress=False
        )
    except InputError:
        assert not store.root.exists()
        return
    assert (results.root / "report.html").exists()
    received = {}
    for entry, description in store.described(every=True):
        curves = read_run(store.path(entry.name))[0].tables
        values = description["overrides"] | description["parameters"]
        assert list(curves["given"][1] - 100) == pytest.approx([values[k] for k in sorted(values)])
        assert math.isclose(curves["z"][1, 0] - 1, entry.redshift)
        received[entry.point] = values
    for name, variant in results.variants.items():
        ids = variant.runs["run_id" if "run_id" in variant.runs else "id"]
        assert all(is_as_given(study, name, received[point]) for point in ids)


def test_a_model_statistic_and_strategy_from_another_package(tmp_path):
    """The package is the one in docs/extending.md."""
    import re

    from galcal.home import HOME

    page = (HOME / "docs/extending.md").read_text()
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        assert text.count("\n") < 40
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))
    (tmp_path / "counts.csv").write_text("x,y\n9.25,0.0056\n9.75,0.0018\n10.25,0.00056\n")
    site = tmp_path / "site"
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        site,
        tmp_path,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    code = "import galcal; print(galcal.calibrate('study.yaml').best['parameters']['slope'])"
    environment = os.environ | {"PYTHONPATH": str(site)}
    slope = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert float(slope) == pytest.approx(1, abs=0.15)
