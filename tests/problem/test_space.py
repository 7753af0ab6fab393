import numpy as np
import pytest
from pydantic import ValidationError
from scipy import stats

from galcal.problem.parameter import Parameter
from galcal.problem.space import Space

GRID = (np.arange(24_000)[:, None] + 0.5) / 24_000


def space_of(**parameters):
    return Space.of({name: Parameter.model_validate(p) for name, p in parameters.items()})


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    ("prior", "uncut"),
    [
        ({"normal": [0.74, 0.3]}, stats.norm(0.74, 0.3)),
        ({"lognormal": [2, 0.4]}, stats.lognorm(0.4 * np.log(10), scale=2)),
    ],
)
def test_a_prior_is_cut_to_the_range(prior, uncut, log):
    space = space_of(a={"range": [0.3, 4], "prior": prior, "log": log})

    def share_below(unit):
        below = uncut.cdf(space.from_unit(unit)[:, 0]) - uncut.cdf(0.3)
        return below / (uncut.cdf(4) - uncut.cdf(0.3))

    np.testing.assert_allclose(share_below(space.from_quantiles(GRID)), GRID[:, 0], atol=1e-9)
    summed = np.exp(space.log_prior(GRID)).cumsum() / len(GRID)
    np.testing.assert_allclose(summed, share_below(GRID), atol=3e-4)


def test_each_whole_value_is_equally_likely():
    space = space_of(steps={"range": [1, 8], "integer": True}, fixed=3.5)
    values, counts = np.unique(space.from_unit(space.from_quantiles(GRID)), return_counts=True)
    assert values.tolist() == list(range(1, 9))
    assert set(counts) == {len(GRID) // 8}
    assert repr(space.named(np.ones(1))) == "{'steps': 8}"
    assert len(np.unique(space.snap(GRID))) == 8


def test_a_fixed_value_keeps_its_type_through_json():
    for given in (41, 41.0):
        stored = Parameter.model_validate(given).model_dump_json()
        assert repr(Parameter.model_validate_json(stored).value) == repr(given)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"range": [0.5, 3], "integer": True}, "whole bounds"),
        ({"range": [0, 1], "prior": {"normal": [0, 0]}}, "above zero"),
        ({"range": [0, 1], "prior": {"normal": [320, 10]}}, "standard deviations from"),
        ({"range": [-1, 1], "prior": {"lognormal": [1, 1]}}, "lower bound"),
        ({"range": [0, 1], "prior": {"lognormal": [-1, 1]}}, "median"),
        ({"range": [0, 1], "prior": {}}, "either"),
    ],
)
def test_bad_parameters_are_refused(given, cause):
    with pytest.raises(ValidationError, match=cause):
        Parameter.model_validate(given)
