"""The emulator's own error and the model's noise, against a known smooth mean."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern

from galcal.methods.emulator.gaussian_process import fit_gaussian_process
from galcal.methods.emulator.gp_posterior import Posterior
from galcal.methods.emulator.informative import Belief, covering_choice, greedy_choice
from galcal.methods.emulator.residuals import bin_correlation
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space
from tests.methods.emulator.curves import FIRST, OBJECTIVE, SECOND, points, runs, smooth, train

CLUSTERED = np.vstack([points(50, 0), points(70, 1, width=0.4)])
NEAR = points(300, 2, width=0.4)


@pytest.fixture(scope="module")
def noisy():
    return train(runs(CLUSTERED, shared=0.06))


def test_shared_noise_hides_the_level_but_not_the_shape(noisy):
    mean, own, noise = noisy.split(NEAR)
    error = (mean - smooth(NEAR)).reshape(-1, 2, 8)
    level = error.mean(axis=2, keepdims=True)
    assert np.median(noise) == pytest.approx(0.06, rel=0.15)
    assert np.sqrt(np.mean(level**2)) < 0.025
    assert (error - level).std() < 0.003
    assert np.sqrt(np.mean(error**2) / np.mean(own**2)) == pytest.approx(1, abs=0.4)
    np.testing.assert_allclose(noisy.predict(NEAR), [mean, np.hypot(own, noise)])


def test_shared_noise_correlates_the_bins_of_one_data_set(noisy):
    for correlation in (noisy.noise_correlation, noisy.own_correlation):
        assert correlation[FIRST, FIRST].min() > 0.9
        assert np.abs(correlation[FIRST, SECOND]).max() < 0.1
        assert np.linalg.eigvalsh(correlation).min() > 5e-4


def test_noise_of_single_bins_is_uncorrelated_and_averaged_out():
    emulator = train(runs(CLUSTERED, apart=0.05))
    mean, own, noise = emulator.split(NEAR)
    assert np.median(noise) == pytest.approx(0.05, rel=0.15)
    assert np.median(own) < 0.025
    assert 0.55 < np.mean(np.abs(mean - smooth(NEAR)) < own) < 0.8
    assert np.abs(emulator.noise_correlation - np.eye(16)).max() < 0.2


def test_the_error_of_a_smooth_model_is_the_emulators_own():
    mean, own, noise = train(runs(CLUSTERED[:60])).split(NEAR)
    assert np.median(noise) < min(0.001, np.median(own))
    assert 0.55 < np.mean(np.abs(mean - smooth(NEAR)) < own) < 0.9


def test_fields_have_the_stated_errors_and_are_smooth(noisy):
    unit = np.vstack([NEAR[0], NEAR[0] + 1e-3, NEAR[0], 1 - NEAR[0], points(1, 3)])
    fields = noisy.error_fields(unit, 4000, np.random.default_rng(0))
    np.testing.assert_allclose(fields.std(axis=0), noisy.split(unit)[1], rtol=0.06)
    np.testing.assert_allclose(np.corrcoef(fields[:, 0].T), noisy.own_correlation, atol=0.08)
    between = np.corrcoef(fields[:, :, 0].T)[0]
    assert between[1:3].min() > 0.99
    assert between[3:].max() < 0.8


def test_fields_of_a_model_that_hardly_responds_are_tiny():
    data = runs(CLUSTERED[:30])
    emulator = train(replace(data, log_y=1e-6 * data.log_y))
    unit = np.vstack([NEAR[:20], data.unit, data.unit])
    assert np.abs(emulator.error_fields(unit, 2, np.random.default_rng(0))).max() < 1e-3


def test_posterior_covariance_matches_scikit_learn():
    rng = np.random.default_rng(0)
    posterior = Posterior(CLUSTERED, np.ones(3), rng.normal(size=(3, 4)), 0.3, np.full(120, 0.01))
    kernel = Matern(nu=2.5) + 0.3 * DotProduct(1e-9) + ConstantKernel()
    oracle = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None)
    oracle.fit(posterior.runs, np.zeros(120))
    _, expected = oracle.predict(posterior.features(NEAR[:9]), return_cov=True)
    np.testing.assert_allclose(posterior.covariance(NEAR[:9], NEAR[:9]), expected, atol=1e-9)


def test_greedy_choice_matches_conditioning_afresh():
    rng = np.random.default_rng(0)
    joint, noise = Matern(0.5)(rng.random((40, 2))), rng.uniform(0.01, 0.3, 30)
    costs = rng.choice([0.5, 1], 28)

    def explained(rows):
        across = joint[rows, 30:]
        return np.vdot(
            across, np.linalg.solve(joint[np.ix_(rows, rows)] + np.diag(noise[rows]), across)
        )

    chosen = greedy_choice([Belief(joint[:30, :30], joint[:30, 30:].copy(), noise)], costs, 6)
    assert costs[chosen].sum() == 6
    for step in range(5):
        known = [28, 29, *chosen[:step]]
        gains = [(explained([*known, i]) - explained(known)) * (i not in known) for i in range(28)]
        assert chosen[step] == np.argmax(gains / costs)


def test_chosen_runs_teach_more_than_random_ones():
    design, candidates, targets = points(30, 0), points(200, 1), points(100, 2, width=0.3) + 0.3
    rows = train(runs(design)).most_informative(candidates, targets, 8, np.ones(16), design[:0])
    chosen, random = (
        np.abs(train(runs(np.vstack([design, more]))).mean(targets) - smooth(targets)).mean()
        for more in (candidates[rows], candidates[:8])
    )
    assert chosen < 0.5 * random


def test_covering_choice_passes_over_targets_with_a_pending_run():
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    candidates = np.vstack([corners, corners + 0.1])
    assert set(covering_choice(candidates, corners, 3, corners[2:3]) % 4) == {0, 1, 3}
    assert sorted(covering_choice(candidates, corners, 20, corners[:0])) == list(range(8))


def test_correlation_is_recovered_from_many_runs_and_not_invented_from_few():
    rng = np.random.default_rng(0)
    true = 0.9 ** np.abs(np.subtract.outer(np.arange(30), np.arange(30)))
    many = rng.multivariate_normal(np.zeros(30), true, 2000)
    np.testing.assert_allclose(bin_correlation(many, np.ones(2000)), true, atol=0.08)
    few = bin_correlation(rng.normal(size=(20, 30)), np.ones(20))
    assert np.abs(few - np.eye(30)).max() < 0.3


def test_a_distant_limit_costs_no_accuracy():
    first, second = OBJECTIVE.targets
    limits = Objective((first, replace(second, observed=second.observed + 8, limit=1)), 1)
    plain, limited = (train(runs(CLUSTERED[:80]), o).mean(NEAR) for o in (OBJECTIVE, limits))
    assert np.abs(limited - smooth(NEAR)).mean() < 1.3 * np.abs(plain - smooth(NEAR)).mean()


def test_one_parameter_and_one_bin_that_may_be_negative():
    space = Space(("a",), np.zeros(1), np.ones(1), np.zeros(1, dtype=bool))
    target = Target("y", np.zeros(1), np.zeros(1), np.full(1, -np.inf), scale=2.0)
    unit, fresh = np.linspace(0, 1, 25)[:, None], np.linspace(0.01, 0.99, 40)[:, None]
    data = Evaluations(unit, 4 * np.sin(5 * unit), 0 * unit, unit[:0])
    process = fit_gaussian_process(data, space, Objective((target,), 1), seed=0)
    np.testing.assert_allclose(process.mean(fresh), 4 * np.sin(5 * fresh), atol=0.1)
    assert np.isfinite(process.error_fields(fresh, 2, np.random.default_rng(0))).all()
    assert len(set(process.most_informative(fresh, fresh, 5, np.ones(1), unit))) == 5
