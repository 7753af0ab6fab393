import numpy as np
import pytest
from scipy import stats

from galcal.problem.discrepancy import OUTLIER_CHANCE, OUTLIER_WIDTH, Discrepancy
from galcal.problem.likelihood import Likelihood, LikelihoodSettings
from galcal.problem.objective import Objective, Target

RNG = np.random.default_rng(0)
MODELS = RNG.normal(0, 0.3, (6, 3))
ERRORS = RNG.uniform(0.02, 0.3, (6, 3))
COVARIANCE = 0.01 * np.array([[1, 0.8, 0.2], [0.8, 2, -0.3], [0.2, -0.3, 1]])
EMULATED = 0.02 * np.array([[1, 0.9, 0.7], [0.9, 1, 0.9], [0.7, 0.9, 1]])
KINDS = pytest.mark.parametrize("kind", ["inferred", "gaussian", "laplace"])


def target(observed, name="curve", **given):
    observed = np.asarray(observed, dtype=float)
    return Target(name, np.arange(len(observed), dtype=float), observed, observed - 30, **given)


def likelihood(*targets, typical=None, frozen=None, **settings):
    return Likelihood(Objective(targets, 1), LikelihoodSettings(**settings), typical, frozen)


@pytest.mark.parametrize(
    ("given", "kind", "hashed"),
    [
        ({}, "inferred", {}),
        ({"b": 0.01}, "laplace", {"b": 0.01}),
        (
            {"kind": "laplace", "b": 0.005, "emulator_error": False},
            "laplace",
            {"emulator_error": False},
        ),
        ({"kind": "laplace"}, "laplace", {"kind": "laplace"}),
        (
            {"kind": "inferred", "emulator_error": False},
            "inferred",
            {"kind": "inferred", "emulator_error": False},
        ),
    ],
)
def test_released_settings_keep_their_meaning_and_their_hash(given, kind, hashed):
    settings = LikelihoodSettings(**given)
    assert (settings.kind, settings.model_dump(exclude_defaults=True)) == (kind, hashed)
    assert LikelihoodSettings.model_validate_json(settings.model_dump_json()) == settings


def test_a_stated_accuracy_acts_as_a_further_error_that_weights_scale():
    def pair(*sigmas):
        given = zip("ab", sigmas, (4, 1), strict=True)
        return [target([0, 0, 0], n, sigma=np.full(3, s), weight=w) for n, s, w in given]

    curves, accuracy = np.hstack([MODELS, ERRORS]), np.diag(np.repeat([0.05, 0.2], 3) ** 2)
    stated = likelihood(*pair(0.02, 0.03), least_discrepancy=0.1)
    np.testing.assert_allclose(
        stated(curves), likelihood(*pair(0.02, 0.03), frozen=accuracy)(curves)
    )
    with pytest.raises(ValueError, match="belongs to kind `inferred`, not `laplace`"):
        LikelihoodSettings(b=0.01, least_discrepancy=0.1)


def test_the_published_likelihood_is_the_objective_over_b():
    expected = stats.laplace(scale=3 * 0.005).logpdf(MODELS).sum(axis=1)
    np.testing.assert_allclose(likelihood(target([0, 0, 0]), kind="laplace")(MODELS), expected)


@pytest.mark.parametrize("linear", [False, True])
def test_emulator_error_adds_to_the_variance_of_each_laplace_bin(linear):
    residuals = (10**MODELS - 1 if linear else MODELS) / 2
    errors = ERRORS * (np.log(10) * 10**MODELS if linear else 1) / 2
    variance = stats.laplace(scale=3 * 0.005).var() + errors**2
    expected = stats.laplace(scale=np.sqrt(variance / 2)).logpdf(residuals).sum(axis=1)
    expected += 3 * np.log((np.log(10) if linear else 1) / 2)  # d residual / d log10 y
    found = likelihood(target([0, 0, 0], linear=linear, unit=2.0), kind="laplace")(MODELS, ERRORS)
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("observed", [COVARIANCE, np.diag(np.diag(COVARIANCE))])
def test_gaussian_with_correlated_emulator_error_and_frozen_noise(observed):
    data = target([0, 0, 0], covariance=observed)
    found = likelihood(
        data, kind="gaussian", discrepancy=0.07, typical=EMULATED, frozen=COVARIANCE / 4
    )
    total = observed + 0.07**2 * np.eye(3) + EMULATED + COVARIANCE / 4
    errors = np.tile(np.sqrt(np.diag(EMULATED)), (6, 1))
    expected = stats.multivariate_normal(cov=total).logpdf(MODELS)
    np.testing.assert_allclose(found(MODELS, errors), expected, atol=1e-6)


def test_the_emulators_error_is_scaled_at_each_point():
    data, sizes = target([0, 0, 0], sigma=np.full(3, 0.1)), ERRORS[:, :1]
    found = likelihood(data, kind="gaussian", discrepancy=0, typical=0.02 * np.eye(3))
    expected = stats.norm(scale=np.hypot(0.1, sizes)).logpdf(MODELS).sum(axis=1)
    np.testing.assert_allclose(found(MODELS, sizes * np.ones(3)), expected, atol=1e-6)


@pytest.mark.parametrize("sigma", [np.full(8, 0.05), None])
def test_the_default_is_the_sum_over_sizes_and_outliers(sigma):
    data = target(np.zeros(8), sigma=sigma)
    prior = Discrepancy.inferred(data, 1)
    models = np.random.default_rng(1).normal(0, 0.04, (3, 8))
    models[1] += 0.3
    models[2, 5] = 1.5
    expected = 0
    for size, chance in zip(prior.sizes, prior.chances, strict=True):
        usual = data.errors + size**2 * prior.shape
        expected += chance * (1 - OUTLIER_CHANCE) * stats.multivariate_normal(cov=usual).pdf(models)
        for wrong in np.eye(8) * OUTLIER_WIDTH**2:
            widened = stats.multivariate_normal(cov=usual + np.diag(wrong))
            expected += chance * OUTLIER_CHANCE / 8 * widened.pdf(models)
    np.testing.assert_allclose(likelihood(data)(models), np.log(expected), atol=0.02)


@KINDS
def test_each_is_a_normalised_density(kind):
    axis = 0.02 * np.sinh(np.linspace(-6, 6, 301))
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    density = np.exp(likelihood(target([0, 0], sigma=np.full(2, 0.05)), kind=kind)(grid))
    total = np.trapezoid(np.trapezoid(density.reshape(301, 301), axis), axis)
    assert total == pytest.approx(1, abs=0.015)


def level_posterior(*targets, **settings):
    """The mean and width of a constant model."""
    levels = np.linspace(-1, 1, 4001)
    logs = likelihood(*targets, **settings)(
        np.repeat(levels[:, None], sum(len(t.x) for t in targets), 1)
    )
    weights = np.exp(logs - logs.max())
    mean = np.average(levels, weights=weights)
    return mean, np.sqrt(np.average((levels - mean) ** 2, weights=weights))


def test_one_gross_outlier_neither_moves_nor_widens_a_fit():
    clean, sigma = np.random.default_rng(2).normal(0, 0.05, 15), np.full(15, 0.05)
    spoilt = target(clean + 1.5 * (np.arange(15) == 4), sigma=sigma)
    mean, width = level_posterior(target(np.delete(clean, 4), sigma=sigma[1:]))
    assert level_posterior(spoilt) == pytest.approx((mean, width), abs=0.1 * width)
    assert level_posterior(spoilt, kind="gaussian")[0] > mean + 2 * width


def test_a_model_that_misses_smoothly_gets_a_wide_posterior():
    tilted = target(np.linspace(-0.3, 0.3, 15), sigma=np.full(15, 0.01))
    assert level_posterior(tilted)[1] > 0.05
    assert level_posterior(tilted, kind="gaussian", discrepancy=0)[1] < 0.003


def test_only_relative_weights_count_and_the_heavier_data_set_wins():
    def mean(first, second):
        up, down = np.full(6, 0.1), np.full(6, -0.1)
        return level_posterior(target(up, "a", weight=first), target(down, "b", weight=second))[0]

    assert mean(1, 1) == pytest.approx(0, abs=1e-6)
    assert mean(4, 1) == pytest.approx(mean(400, 100))
    assert mean(4, 1) > 0.05


@pytest.mark.parametrize("side", [1, -1])
def test_a_limit_is_the_chance_of_lying_on_its_side(side):
    data = target([0, 0, 0], sigma=np.array([0.1, 0.2, 0.1]), limit=np.array([0, side, 0]))
    width = np.hypot(data.sigma, 0.05)
    expected = stats.norm(scale=width[0]).logpdf(MODELS[:, ::2]).sum(axis=1)
    expected += stats.norm(scale=width[1]).logcdf(-side * MODELS[:, 1])
    np.testing.assert_allclose(likelihood(data, kind="gaussian")(MODELS), expected, atol=1e-6)

    alone = target([0], sigma=np.array([0.2]), limit=side)
    prior, values = Discrepancy.inferred(alone, 1), MODELS[:, :1]
    expected = stats.norm(scale=np.hypot(0.2, prior.sizes)).cdf(-side * values) @ prior.chances
    np.testing.assert_allclose(np.exp(likelihood(alone)(values)), expected, atol=1e-6)
    beyond = np.maximum(side * values[:, 0], 0)
    np.testing.assert_allclose(likelihood(alone, kind="laplace")(values), -beyond / 0.005)


def test_linear_data_may_be_negative():
    y, error, model = np.array([-2.0, 0, 5]), np.array([1.0, 2, 1]), np.array([[-1.0, -3, 4]])
    found = likelihood(target(y / 4, sigma=error / 4, scale=4.0), kind="gaussian", discrepancy=0)
    expected = stats.norm(y, error).logpdf(model).sum() + 3 * np.log(4)
    assert found(found.objective.encode(model))[0] == pytest.approx(expected)


@KINDS
def test_a_data_set_of_zero_weight_has_no_say(kind):
    assert not likelihood(target([0, 0, 0], sigma=np.ones(3), weight=0), kind=kind)(
        MODELS, ERRORS
    ).any()
