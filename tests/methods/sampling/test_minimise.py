import numpy as np

from galcal.methods.sampling.minimise import minimise


def test_finds_the_bottom_of_a_kinked_valley_on_a_bound():
    optimum = np.array([0, 1, 0.3, 0.6, 0.2, 0.8, 0.5, 0.4])
    mixing = np.random.default_rng(0).normal(size=(8, 12))
    found = minimise(lambda unit: np.abs((unit - optimum) @ mixing).sum(axis=1), 8, seed=0)
    np.testing.assert_allclose(found, optimum, atol=5e-3)


def test_a_start_in_a_tiny_basin_is_not_lost():
    def function(unit):
        return np.where(np.abs(unit - 0.9).max(axis=1) < 1e-3, -1, unit.sum(axis=1))

    assert function(minimise(function, 5, seed=0, starts=np.full((1, 5), 0.9))[None]) == -1
