from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from galcal.methods.emulator.gp_kernel import covariance
from galcal.methods.emulator.gp_likelihood import KernelFit
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import TrainingSet, condition
from galcal.methods.optimise.acquisition import CompositeImprovement
from galcal.problem.objective import Objective
from tests.benchmarks.toy_models import TOY_PROBLEMS

TOY = TOY_PROBLEMS["feedback"]


@pytest.fixture
def acquisition():
    first, *others = TOY.objective.targets
    objective = Objective((replace(first, linear=True, unit=0.01), *others), 3)
    rng = np.random.default_rng(0)
    data = TOY.evaluate(rng.random((30, len(TOY.space))))
    training = TrainingSet.of(Sample.of(data, TOY.space, objective), objective.observed, 0.5)
    fit = KernelFit(training, directions=1)
    model = condition(fit.kernels(rng.normal(size=fit.shape)), training)
    return CompositeImprovement(model, training, objective, objective(data.log_y), rng)


def test_gradient_matches_finite_differences(acquisition):
    pending, point = np.random.default_rng(1).random((2, len(TOY.space)))
    acquisition.believe(pending)
    expected = approx_fprime(point, lambda x: acquisition(x[None])[0][0], 1e-7)
    np.testing.assert_allclose(acquisition(point[None])[1][0], expected, rtol=1e-3, atol=1e-3)


def test_a_pending_point_is_conditioned_on_like_a_run(acquisition):
    pending, *others = np.random.default_rng(1).random((5, len(TOY.space)))
    means = acquisition.expected_curves(np.array(others))
    acquisition.believe(pending)
    np.testing.assert_allclose(acquisition.expected_curves(np.array(others)), means)
    z = acquisition.features
    noise = np.linalg.inv(acquisition.precisions) - covariance(z, z, acquisition.trends)[0]
    np.testing.assert_allclose(noise[:, -1, :-1], 0, atol=1e-8)
    np.testing.assert_allclose(noise[:, -1, -1], acquisition.noise, atol=1e-8)
