import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern

from galcal.methods.emulator.gaussian_process import GaussianProcess, fit_gaussian_process
from galcal.methods.emulator.gp_kernel import OFFSET_VARIANCE, covariance
from galcal.methods.emulator.gp_likelihood import KernelFit
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import TrainingSet, group_edges
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space
from tests.benchmarks.toy_models import TOY_PROBLEMS

TOY = TOY_PROBLEMS["feedback"]
PLANE = Space(("a", "b"), np.full(2, -1.0), np.ones(2), np.zeros(2, dtype=bool))


def flat_objective(bins, floor=-5.0):
    return Objective((Target("y", np.arange(bins), np.zeros(bins), np.full(bins, floor)),), 1)


def fit_plane(unit, log_y, floor=-5.0):
    data = Evaluations(unit, np.maximum(log_y, floor), np.zeros_like(log_y), unit[:0])
    return fit_gaussian_process(data, PLANE, flat_objective(log_y.shape[1], floor), seed=0)


def toy_runs(count, seed, width=None):
    """Points all over the cube, or within `width` of the parameters behind the observations."""
    unit = np.random.default_rng(seed).random((count, len(TOY.space)))
    if width:
        truth = TOY.space.to_unit(np.array([entry[2] for entry in TOY.parameters.values()]))
        unit = np.abs(truth + width * (2 * unit - 1))
    return unit


@pytest.fixture(scope="module")
def process():
    unit = np.vstack([toy_runs(100, 0), toy_runs(100, 1, width=0.1)])
    return fit_gaussian_process(TOY.evaluate(unit), TOY.space, TOY.objective, seed=0)


def test_covariance_matches_scikit_learn():
    left, right = np.random.default_rng(0).normal(size=(2, 7, 3))
    expected = Matern(nu=2.5) + 0.3 * DotProduct(0) + ConstantKernel(OFFSET_VARIANCE)
    np.testing.assert_allclose(covariance(left, right, 0.3)[0], expected(left, right))


def test_loss_gradient_matches_finite_differences():
    sample = Sample.of(TOY.evaluate(toy_runs(15, 0)), TOY.space, TOY.objective)
    training = TrainingSet.of(sample, sample.reference, 1)
    fit = KernelFit(training, directions=2)
    point = np.random.default_rng(0).normal(size=fit.shape).ravel()
    expected = approx_fprime(point, lambda x: fit.loss(x, training.latent)[0], 1e-6)
    np.testing.assert_allclose(fit.loss(point, training.latent)[1], expected, atol=2e-3)


@pytest.mark.parametrize("width", [None, 0.1])
def test_error_bars_hold_near_and_far(process, width):
    fresh = TOY.evaluate(toy_runs(300, 2, width))
    mean, sigma = process.predict(fresh.unit)
    filled = np.maximum(mean, fresh.log_y) > TOY.objective.floor
    scores = (np.abs(mean - fresh.log_y) / sigma)[filled]
    assert 0.6 < np.mean(scores < 1) < 0.76
    assert 0.88 < np.mean(scores < 2) < 0.98


def test_beats_a_linear_fit_near_the_observations(process):
    near, fresh = (TOY.evaluate(toy_runs(100, seed, 0.1)) for seed in (1, 2))
    slopes = np.linalg.lstsq(np.c_[near.unit, np.ones(100)], near.log_y)[0]
    linear = np.abs(np.c_[fresh.unit, np.ones(100)] @ slopes - fresh.log_y).mean()
    assert np.abs(process.mean(fresh.unit) - fresh.log_y).mean() < 0.6 * linear


def test_arrays_restore_the_same_predictions(process):
    unit = toy_runs(300, 3)
    restored = GaussianProcess.from_arrays(process.to_arrays(correlations=True))
    np.testing.assert_array_equal(restored.predict(unit), process.predict(unit))
    np.testing.assert_array_equal(restored.own_correlation, process.own_correlation)
    np.testing.assert_array_equal(restored.mean(unit), process.predict(unit)[0])


def test_weights_do_not_change_the_fit():
    data = TOY.evaluate(toy_runs(20, 0))
    targets = [replace(t, weight=1.0 + i) for i, t in enumerate(TOY.objective.targets)]
    first, second = (
        fit_gaussian_process(data, TOY.space, objective, seed=0).predict(toy_runs(5, 1))
        for objective in (TOY.objective, Objective(tuple(targets), 7))
    )
    np.testing.assert_array_equal(first, second)


def test_noise_is_smoothed_and_reported():
    rng = np.random.default_rng(0)
    unit, fresh = rng.random((2, 200, 2))
    process = fit_plane(unit, 0.3 * np.sin(3 * unit[:, :1]) + rng.normal(0, 0.05, (200, 3)))
    mean, sigma = process.predict(fresh)
    assert np.abs(mean - 0.3 * np.sin(3 * fresh[:, :1])).mean() < 0.015
    assert np.median(sigma) == pytest.approx(0.05, rel=0.15)


def test_empty_bins_do_not_round_off_the_edge():
    unit = np.random.default_rng(0).random((40, 2))
    process = fit_plane(unit, unit.sum(axis=1, keepdims=True) - 1.2, floor=-0.3)
    along = np.linspace(0.35, 0.55, 21)
    expected = np.maximum(2 * along - 1.2, -0.3)
    np.testing.assert_allclose(process.mean(np.c_[along, along])[:, 0], expected, atol=0.01)


@pytest.mark.parametrize("runs", [1, 2, 3, 30])
def test_degenerate_runs_give_finite_answers(runs):
    unit = np.random.default_rng(0).random((runs, 2))
    unit[-1] = unit[0]
    log_y = np.c_[np.zeros(runs), np.full(runs, -5.0), unit[:, 0]]
    mean, sigma = fit_plane(unit, log_y).predict(np.array([[0.0, 1.0], [0.5, 0.5]]))
    assert np.isfinite([mean, sigma]).all()
    assert (sigma > 0).all()


def test_many_bins_share_few_kernels():
    edges = group_edges([slice(0, 1000)], 7)
    assert (edges[0], edges[-1]) == (0, 1000)
    assert len(edges) < 20


def test_prediction_imports_no_scipy():
    code = "import sys, galcal.methods.emulator.gaussian_process; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
