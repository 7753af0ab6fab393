"""Everything wrong with a study is said before any job starts, with the file, key and cause."""

import json

import pytest

from galcal.campaign.config import Config
from galcal.campaign.goal import goal
from galcal.campaign.plan import Plan
from galcal.campaign.setup import Setup
from galcal.campaign.validate import open_study
from galcal.document import validated
from galcal.errors import InputError
from galcal.home import HOME
from galcal.methods.runs import Runs

STUDY = """
snapshots: [0, 1, 2]
parameters:
  vhotdisk: [100, 400]
  tesc: [1e-4, 1e-2]
datasets:
  k_lf: {file: driver2012_lf_k}
"""
DNDZ = "  halpha_dndz: {file: pozzetti2016_halpha_dndz%s}\n"
MIXED = """statistics: {dusty: {kind: histogram, x: stellar_mass, where: {l870: [1e30, null]}}}
comparisons: {dusty: {file: baldry2012_smf, x_range: [8, 11], statistic: dusty}}
"""
BOMB = "a: &a [1, 1]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefg", "bcdefgh", strict=True)
)


def opened(tmp_path, text, name="my study"):
    path = tmp_path / f"{name}.yaml"
    path.write_bytes(text.encode())
    return open_study(Config(study=str(path), results=str(tmp_path / "results")))


@pytest.mark.parametrize("name", ["halpha", "smg", "smg-optimise", "madar2024", "elliott-smg"])
def test_shipped_studies_are_valid(tmp_path, name):
    setup = open_study(Config(study=name, results=str(tmp_path)))
    sizes = [len(setup.problem(variant).space) for variant in setup.study.variant_names()]
    assert sizes == ([15, 14, 14] if "smg" in name else [11])
    strategy = setup.strategy(setup.study.variant_names()[0], setup.cheap_cost())
    design = strategy.design(Runs.empty(sizes[0], 1), setup.study.method.runs)
    assert any(design.column("cheap")) == (name not in ("madar2024", "elliott-smg"))


def test_madar2024_is_as_published(tmp_path):
    setup = open_study(Config(study="madar2024", results=str(tmp_path)))
    method = setup.study.method
    assert (
        method.design_size(11),
        method.holdout_size(method.design_size(11)),
        method.confirmations(),
    ) == (
        3000,
        100,
        100,
    )
    objective = setup.problem("main").objective
    assert [len(target.x) for target in objective.targets] == [7, 18, 20]
    offsets = [0.09] * 7 + [0.17] * 18 + [-0.23] * 20
    assert objective(objective.observed + offsets) == pytest.approx(0.25, abs=0.005)


def test_exponents_greek_spaces_and_windows_files(tmp_path):
    setup = opened(tmp_path, "\ufeff" + STUDY.replace("\n", "\r\n"), name="γ study")
    assert setup.study.name == "γ study"
    assert setup.study.parameters["tesc"].range == (1e-4, 1e-2)


def test_equal_bounds_hold_a_parameter_fixed(tmp_path):
    setup = opened(tmp_path, STUDY.replace("[100, 400]", "[250, 250]"))
    assert setup.problem("main").space.names == ("tesc",)
    assert setup.plan.fixed["main"]["vhotdisk"] == 250


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY + "metod: {}", "unknown key 'metod'. Did you mean 'method'"),
        (STUDY + "method: {sampler: {step: 1}}", "method.sampler: unknown key 'step'"),
        (STUDY + "simulator: {kind: builtin, sed: 1}", "yaml: simulator: unknown key 'sed'"),
        (STUDY + "simulator: {kind: shark}", "simulator.*'shark'"),
        (STUDY + "method: {runs: many}", "method.runs: .*found many"),
        (STUDY + "method: {runs: 5}", "method.runs: 5 leaves"),
        (STUDY + "method: {runs: 1e9}", "method.runs: .*100000"),
        (STUDY + "snapshots: [0]", "line 8: found duplicate key"),
        (STUDY + "name: ../up", "name: .*no slashes"),
        (STUDY + "name: store", "all studies share"),
        (STUDY + "variants: {a: {weights: {klf: 2}}}", "variants.a: weights: .*'k_lf'"),
        (STUDY + DNDZ % ", flux_limit: 2e-16" + "objective: {scale: errors}", "needs an error"),
        (STUDY + "surveys: {deep: {flux_limit: 1e-16, z_range: [1, 3]}}", "surveys.deep: .*0 to 2"),
        (STUDY + "imports: [old]", "Run `galcal import` first"),
        (STUDY + DNDZ % "", "datasets.halpha_dndz: .*needs `flux_limit`"),
        (STUDY + DNDZ % ", flux_limit: 2", "flux_limit = 2 is outside what the model covers"),
        (STUDY.replace("[100, 400]", "[400, 100]"), "parameters.vhotdisk: .*reversed"),
        (STUDY.replace("[100, 400]", "100-400"), r"parameters.vhotdisk: write \[low, high\]"),
        (STUDY.replace("[100, 400]", "[100, .nan]"), "parameters.vhotdisk.*finite"),
        (STUDY.replace("[1e-4, 1e-2]", "{range: [0, 1], log: true}"), "above zero"),
        (STUDY.replace("vhotdisk", "vhotdisc"), "Did you mean 'vhotdisk'"),
        (STUDY.replace("k_lf:", "klf:"), "datasets.klf: .*Did you mean 'k_lf'"),
        (STUDY.replace("driver2012_lf_k", "missing.csv"), "missing.csv: no such file"),
        (STUDY.replace("_k}", "_k, units: {x_shift: 30}}"), "x = .* is outside what the model"),
        (STUDY.replace("[0, 1, 2]", "[0, 1, 1]"), "snapshots: 1 is listed twice"),
        (STUDY.replace("[0, 1, 2]", "[1, 2]"), "datasets.k_lf: .*cover only 1 to 2"),
        (STUDY.replace("  tesc", "\ttesc"), "line 5"),
        (STUDY + "name: a<b>", "name: .*<word>"),
        (STUDY + "method: {kind: anneal}", "method: kind: 'anneal' is unknown"),
        (STUDY + "simulator: {cheap: {resolutoin: low}}", "simulator.cheap.*'resolution'"),
        (STUDY + "simulator: {cheap: {cost: 2}}", "simulator.cheap: cost"),
        (STUDY + "seed: 2030-13-45", "seed: .*2030-13-45"),
        (STUDY + "seed: " + "9" * 5000, "seed: "),
        (STUDY + "seed: !!float x", "'x'"),
        (STUDY + "? [a, b]\n: 1", "line 8: a key must be a name"),
        (STUDY + "overrides: &a {b: *a}", "100000 values"),
        (STUDY + f"variants: {{a: {{parameters: {dict.fromkeys(range(101), 1)}}}}}", "at most 100"),
        (STUDY + f"a: &a {'x' * 90_000}\nb: [{'*a, ' * 20_000}]", "2000000 characters"),
        (STUDY.replace("[0, 1, 2]", "[0, 6]").replace("_k}", "_k, redshift: 2}"), "k_lf: .*2"),
        (STUDY + MIXED, "comparisons.dusty: .*'l870' of starbursts.*'stellar_mass'"),
        (STUDY + MIXED.replace(", statistic: dusty", ""), "holds `stellar_mf`, not `dusty`"),
        ("", "must hold"),
        ("a: " + "[" * 5000, "levels of nesting"),
        (BOMB, "100000 values"),
        ("#" * 300_000, "larger than the limit"),
    ],
    ids=lambda value: value[-25:],
)
def test_mistakes_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as error:
        opened(tmp_path, text)
    assert "my study.yaml" in str(error.value)


def test_the_config_and_the_study_name_are_checked():
    with pytest.raises(InputError, match=r"config: unknown key 'studdy'\. Did you mean 'study'"):
        validated(Config, {"studdy": "smg"}, "config")
    with pytest.raises(InputError, match="Did you mean 'halpha'"):
        open_study(Config(study="h-alpha"))


@pytest.mark.parametrize(
    "name", ["halpha", "elliott-smg", str(HOME / "examples/schechter/study.yaml")]
)
def test_a_job_rebuilds_exactly_the_plan_that_was_frozen(tmp_path, name):
    setup = open_study(Config(study=name, results=str(tmp_path)))
    rebuilt = Setup(Plan.model_validate(json.loads(setup.plan.model_dump_json())), tmp_path)
    variant = setup.study.variant_names()[-1]
    assert rebuilt.plan.model_dump_json() == setup.plan.model_dump_json()
    assert goal(rebuilt, variant) == goal(setup, variant)
    assert rebuilt.simulator.identity() == setup.simulator.identity()


@pytest.mark.parametrize("name", ["007", "2030_01", "2030-01-02", "850"])
def test_names_of_digits_stay_as_typed(tmp_path, name):
    text = STUDY.replace("k_lf: {", f"{name}: {{statistic: k_lf, ") + f"name: {name}"
    setup = opened(tmp_path, text)
    assert (setup.study.name, list(setup.plan.observations)) == (name, [name])


def test_a_study_with_no_snapshots_gets_those_that_its_data_need(tmp_path):
    text = STUDY.replace("snapshots: [0, 1, 2]", "").replace("_k}", "_k, redshift: 2}")
    setup = opened(tmp_path, text + "comparisons: {r_lf: {file: driver2012_lf_r}}")
    assert (setup.study.snapshots, setup.study.forecast_snapshots) == ([2], [0])
