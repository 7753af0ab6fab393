import numpy as np
import pytest

from galcal.methods.ranges import posterior_ranges


@pytest.mark.parametrize("to_value", [np.exp, lambda logs: logs - 9])
def test_ranges_hold_a_fresh_run_as_often_as_they_claim(to_value):
    rng, inside = np.random.default_rng(0), []
    for _ in range(1500):
        usual, *fresh, new = rng.normal(0, 0.2, 5)
        draws = to_value(rng.normal(0, 0.2, 12) + usual)
        found = posterior_ranges(draws, to_value(usual), to_value(np.array(fresh)))
        value = to_value(rng.normal(0, 0.2) + new)
        inside.append([found.low < value < found.high, found.low_95 < value < found.high_95])
    np.testing.assert_allclose(np.mean(inside, axis=0), [0.68, 0.95], atol=0.035)


def test_too_few_runs_give_no_range_and_counts_stay_positive():
    assert posterior_ranges(np.array([1, 2, np.nan]), 1, np.empty(0)) is None
    assert posterior_ranges(np.array([0, 0, 5, 1]), 1, np.empty(0)).low_95 == 0
