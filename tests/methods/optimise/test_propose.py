import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from galcal.methods.optimise.expected_improvement import has_stalled
from galcal.methods.optimise.propose import propose
from galcal.methods.optimise.validation import optimise, repeat_optimisations
from galcal.methods.runs import Evaluations
from galcal.methods.settings import Method
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space
from tests.benchmarks.toy_models import TOY_PROBLEMS

SPACE = Space(
    ("log_phi", "m_star", "alpha"),
    np.array([-3, -23, -1.6]),
    np.array([-1, -20, -0.6]),
    np.zeros(3, dtype=bool),
)
MAGNITUDES = np.linspace(-23.5, -16, 16)
TRUTH = SPACE.to_unit(np.array([[-1.9, -21.5, -1.1]]))
both = pytest.mark.parametrize("optimiser", ["composite", "ei"])


def schechter(unit):
    log_phi, m_star, alpha = SPACE.from_unit(unit).T[..., None]
    log_ratio = 0.4 * (m_star - MAGNITUDES)
    return log_phi + (alpha + 1) * log_ratio - 10**log_ratio / np.log(10)


OBSERVED = schechter(TRUTH)[0]
OBJECTIVE = Objective((Target("lf", MAGNITUDES, OBSERVED, OBSERVED - 3),), 1)


def evaluate(unit, breaks=lambda unit: np.zeros(len(unit), dtype=bool)):
    broken = breaks(unit)
    log_y = np.maximum(schechter(unit[~broken]), OBJECTIVE.floor)
    return Evaluations(unit[~broken], log_y, np.zeros_like(log_y), unit[broken])


def method(optimiser="composite", **settings):
    return Method(kind="optimise", optimiser=optimiser, **settings)


def random_runs(count):
    return evaluate(np.random.default_rng(0).random((count, 3)))


def test_a_schechter_function_is_fitted_in_thirty_runs():
    curves = repeat_optimisations(schechter, method(), SPACE, OBJECTIVE, runs=30, repeats=4, seed=1)
    assert curves.shape == (4, 30)
    assert (curves[:, -1] < 0.02).all()
    assert len(set(curves[:, 0])) == 4


def test_thirteen_parameters_are_fitted_as_well_as_the_truth_fits():
    toy = TOY_PROBLEMS["feedback"]
    truth = toy.space.to_unit(np.array([[entry[2] for entry in toy.parameters.values()]]))
    settings = method(runs=80, per_round=8)
    searches = [
        optimise(toy.evaluate, settings, toy.space, toy.objective, seed=i) for i in range(3)
    ]
    bests = [toy.objective(data.log_y).min() for data in searches]
    assert np.median(bests) < 1.2 * toy.objective(toy.evaluate(truth).log_y)[0]


def test_ei_beats_a_design_ten_times_larger():
    data = optimise(evaluate, method("ei", runs=40, per_round=2), SPACE, OBJECTIVE, seed=0)
    assert OBJECTIVE(data.log_y).min() < OBJECTIVE(random_runs(400).log_y).min()


@both
@pytest.mark.parametrize("finished", [0, 1, 3, 12])
def test_a_batch_is_full_new_and_inside_the_cube(optimiser, finished):
    data = replace(random_runs(finished), failed=np.array([[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]]))
    points = propose(method(optimiser), SPACE, OBJECTIVE, data, 6, seed=0, state={}).unit
    assert points.shape == (6, 3)
    assert ((points >= 0) & (points <= 1)).all()
    assert pdist(np.vstack([points, data.unit, data.failed])).min() > 1e-6


@both
def test_an_optimum_in_a_corner_is_not_run_twice(optimiser):
    def identity(unit):
        return Evaluations(unit, unit, 0 * unit, unit[:0])

    objective = Objective((Target("y", np.arange(3), np.full(3, 1.1), np.full(3, -1)),), 1)
    data = optimise(identity, method(optimiser, runs=24, per_round=4), SPACE, objective, seed=0)
    assert (data.unit > 1 - 1e-4).all(axis=1).any()
    assert pdist(data.unit).min() > 1e-6


@both
def test_a_round_depends_only_on_its_arguments(optimiser):
    arguments = (method(optimiser), SPACE, OBJECTIVE)
    state = propose(*arguments, random_runs(8), 2, seed=0, state={}).state
    stored = json.dumps(state, allow_nan=False)
    first = propose(*arguments, random_runs(10), 2, seed=0, state=state)
    resumed = propose(*arguments, random_runs(10), 2, seed=0, state=json.loads(stored))
    np.testing.assert_array_equal(first.unit, resumed.unit)
    assert json.dumps(state) == stored


def test_raising_the_budget_continues_the_same_search():
    short, long = (optimise(evaluate, method(runs=n), SPACE, OBJECTIVE, seed=0) for n in (14, 24))
    np.testing.assert_array_equal(short.unit, long.unit[:14])


@both
def test_a_region_that_breaks_the_model_is_avoided(optimiser):
    """The optimum is inside the broken region, so the objective alone leads straight into it."""

    def fragile(unit):
        return evaluate(unit, breaks=lambda unit: unit[:, 0] > 0.5)

    data = optimise(fragile, method(optimiser, runs=40, per_round=2), SPACE, OBJECTIVE, seed=0)
    # Random points fail this seldom one time in fifty, and hardly ever fit this well.
    assert len(data.failed) < 14
    assert OBJECTIVE(data.log_y).min() < 0.08


def test_thousands_of_runs_are_handled():
    data = random_runs(3000)
    points = propose(method(), SPACE, OBJECTIVE, data, 2, seed=0, state={}).unit
    assert OBJECTIVE(schechter(points)).min() < 0.5 * OBJECTIVE(data.log_y).min()


def test_ei_stops_only_after_150_runs_and_25_without_gain():
    assert not has_stalled(np.ones(149))
    assert has_stalled(np.ones(150))
    assert has_stalled(np.r_[np.ones(140), 0.999, np.ones(9)])
    assert not has_stalled(np.r_[np.ones(140), 0.9, np.ones(24)])
    assert has_stalled(np.r_[np.ones(140), 0.9, np.ones(25)])
    data = evaluate(np.vstack([TRUTH, random_runs(149).unit]))
    proposal = propose(method("ei"), SPACE, OBJECTIVE, data, 1, seed=0, state={})
    assert len(proposal.unit) == 0
    assert "25 runs" in proposal.note


def test_the_default_optimiser_imports_no_heavy_library():
    code = (
        "import sys, galcal.methods.optimise.propose, galcal.methods.optimise.composite;"
        "sys.exit(bool({'sklearn', 'scipy.stats', 'pandas', 'numba'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("seed", [3, 9])
def test_seeds_that_meet_a_false_minimum_end_near_the_truths_fit(seed):
    """Giving up the mass function's cut-off scores about twice the truth's objective."""
    toy = TOY_PROBLEMS["empirical"]
    truth = toy.space.to_unit(np.array([[entry[2] for entry in toy.parameters.values()]]))
    data = optimise(toy.evaluate, method(runs=64), toy.space, toy.objective, seed=seed)
    assert toy.objective(data.log_y).min() < 1.5 * toy.objective(toy.evaluate(truth).log_y)[0]


def test_stored_kernels_of_another_shape_are_fitted_afresh():
    data, state = random_runs(12), {"deviates": [[0.0] * 10] * 3, "finished": 8, "radius": 0.1}
    first, second = (
        propose(method(), SPACE, OBJECTIVE, data, 2, seed=0, state=given) for given in (state, {})
    )
    np.testing.assert_array_equal(first.unit, second.unit)


@pytest.mark.parametrize(
    ("settings", "central"),
    [({}, True), ({"first_design": 8}, False), ({"optimiser": "ei"}, False)],
)
def test_only_the_usual_design_keeps_to_the_middle(settings, central):
    unit = optimise(evaluate, method(runs=6, **settings), SPACE, OBJECTIVE, seed=0).unit
    assert (np.abs(unit - 0.5).max() <= 0.3) == central
