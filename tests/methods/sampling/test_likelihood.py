import numpy as np
import pytest
from scipy import stats

from galcal.methods.sampling.likelihood import log_likelihood, score
from galcal.methods.settings import LikelihoodSettings
from tests.methods.sampling.targets import KnownEmulator, make_objective

RNG = np.random.default_rng(0)
MODELS = RNG.normal(0, 0.3, (6, 3))
ERRORS = RNG.uniform(0.02, 0.3, (6, 3))
COVARIANCE = 0.01 * np.array([[1, 0.8, 0.2], [0.8, 2, -0.3], [0.2, -0.3, 1]])


def assert_same_up_to_a_constant(found, expected):
    np.testing.assert_allclose(np.diff(found), np.diff(expected), atol=1e-9)


def test_the_published_likelihood_is_the_objective_over_b():
    settings = LikelihoodSettings(emulator_error=False)
    log_like = log_likelihood(KnownEmulator(lambda u: u, 0.3), make_objective([0, 0, 0]), settings)
    np.testing.assert_allclose(log_like(MODELS), -np.abs(MODELS).mean(axis=1) / 0.005)


@pytest.mark.parametrize("linear", [False, True])
def test_emulator_error_adds_to_the_variance_of_each_laplace_bin(linear):
    objective = make_objective([0, 0, 0], linear=linear, unit=2.0)
    residuals = (10**MODELS - 1 if linear else MODELS) / 2
    errors = ERRORS * (np.log(10) * 10**MODELS if linear else 1) / 2
    variance = stats.laplace(scale=3 * 0.005).var() + errors**2
    expected = stats.laplace(scale=np.sqrt(variance / 2)).logpdf(residuals).sum(axis=1)
    assert_same_up_to_a_constant(score(objective, LikelihoodSettings(), MODELS, ERRORS), expected)


@pytest.mark.parametrize("errors", [None, ERRORS])
@pytest.mark.parametrize("correlated", [False, True])
def test_gaussian_against_scipy(correlated, errors):
    sigma = np.sqrt(np.diag(COVARIANCE))
    objective = make_objective(
        [0, 0, 0], sigma=sigma, covariance=COVARIANCE if correlated else None
    )
    observed = COVARIANCE if correlated else np.diag(sigma**2)
    expected = [
        stats.multivariate_normal(cov=observed + np.diag(0.07**2 + error**2)).logpdf(model)
        for model, error in zip(MODELS, 0 * ERRORS if errors is None else errors, strict=True)
    ]
    settings = LikelihoodSettings(kind="gaussian", discrepancy=0.07)
    assert_same_up_to_a_constant(score(objective, settings, MODELS, errors), expected)


@pytest.mark.parametrize("kind", ["laplace", "gaussian"])
def test_a_data_set_of_zero_weight_has_no_say(kind):
    objective = make_objective([0, 0, 0], sigma=np.ones(3), weight=0)
    assert not score(objective, LikelihoodSettings(kind=kind), MODELS, ERRORS).any()
