import numpy as np
import pytest
from pydantic import ValidationError

from galcal.errors import InputError
from galcal.problem.nuisance import Nuisance
from galcal.problem.objective import Objective, Target
from galcal.problem.systematics import Systematics

X = np.linspace(8, 12, 21)


def systematics(x=X, target=None, **nuisance):
    observed = np.zeros(len(x))
    data = Target(
        "smf", x, observed, observed - 30, nuisance=Nuisance(**nuisance), **(target or {})
    )
    return Systematics(Objective((data,), 1))


def applied(found, curve, *values):
    return found.apply(curve[None], found.space.to_unit(np.array([values])))[0]


def schechter(x):
    return -0.3 * (x - 11) - 10 ** (x - 11.3) / np.log(10)


def test_the_spellings_of_a_nuisance_parameter():
    found = systematics(x_offset={"normal": [0, 0.1]}, y_offset=0.2, x_scatter=[0, 0.3])
    assert found.space.names == ("smf.x_offset", "smf.x_scatter")
    one_sigma = found.space.from_unit(found.space.from_quantiles(np.full((1, 2), 0.8413)))
    np.testing.assert_allclose(one_sigma, [[0.1, 0.3 * 0.8413]], atol=1e-4)
    np.testing.assert_allclose(applied(found, schechter(X), 0, 0), schechter(X) + 0.2, atol=1e-9)
    given = Nuisance(x_scatter={"normal": [0.1, 0.1]})
    assert given.x_scatter.range[0] == 0
    assert Nuisance.model_validate_json(given.model_dump_json()) == given


@pytest.mark.parametrize("order", [1, -1])
def test_an_offset_moves_the_curve_along_x(order):
    x = X[::order]
    moved = applied(systematics(x, x_offset=[-1, 1]), schechter(x), 0.13)
    misses = np.abs(moved - schechter(x - 0.13))
    assert misses[x < 12].max() < 0.001
    assert misses.max() < 0.01  # in the last interval, where the curve falls by 0.8 dex


def test_an_offset_acts_on_the_logarithm_of_x_where_that_is_its_scale():
    moved = applied(systematics(10**X, {"log_x": True}, x_offset=[-1, 1]), -2 * X, -0.3)
    np.testing.assert_allclose(moved, -2 * (X + 0.3))


def test_scatter_gives_eddingtons_bias_of_a_power_law():
    found = applied(systematics(x_scatter=[0, 0.5]), -1.5 * (X - 10), 0.25)
    np.testing.assert_allclose(found + 1.5 * (X - 10), np.log(10) * (1.5 * 0.25) ** 2 / 2)


def test_scatter_widens_a_normal_curve():
    def normal(width):
        return np.log10(np.exp(-0.5 * ((X - 10) / width) ** 2) / width)

    found = applied(systematics(x_scatter=[0, 0.5]), normal(0.6), 0.25)
    np.testing.assert_allclose(found[2:-2], normal(0.65)[2:-2], atol=0.002)


def test_linear_data_are_scaled_and_averaged_linearly():
    found = systematics(target={"scale": 2.0}, y_offset=[-1, 1], x_scatter=[0, 0.5])
    expected = 10**0.1 * ((X - 10) ** 2 - 1 + 0.1**2)
    np.testing.assert_allclose(applied(found, (X - 10) ** 2 - 1, 0.1, 0.1)[3:-3], expected[3:-3])


def test_impossible_nuisances_are_refused():
    with pytest.raises(ValidationError, match="cannot be negative"):
        Nuisance(x_scatter=[-0.1, 0.3])
    with pytest.raises(InputError, match=r"datasets\.smf\.nuisance"):
        systematics(X[:1], x_offset=[-1, 1])
