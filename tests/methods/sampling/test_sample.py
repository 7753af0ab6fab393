import numpy as np
import pytest
from scipy import stats

from galcal.methods.sampling.chains import Chains, diagnostics, join_chains, load_chains
from galcal.methods.sampling.sample import sample
from galcal.methods.sampling.tempering import spread
from galcal.methods.settings import SamplerSettings
from tests.methods.sampling.targets import LIGHT_MODE_WEIGHT, light_mode_share, two_modes

BOTH = pytest.mark.parametrize("kind", ["smc", "metropolis"])


def run(log_like, dimensions, seed=0, **settings):
    settings = SamplerSettings(**settings)
    jobs = range(settings.jobs)
    return join_chains([sample(log_like, dimensions, settings, job=j, seed=seed) for j in jobs])


@BOTH
def test_a_flat_target_is_not_thinned_at_the_bounds(kind):
    draws = run(lambda unit: np.zeros(len(unit)), 3, kind=kind, steps=6000).draws
    assert (np.abs(draws - 0.5) > 0.48).mean() == pytest.approx(0.04, rel=0.12)


@BOTH
def test_a_known_posterior_that_peaks_on_a_bound(kind):
    def log_like(unit):
        return (unit[:, 0] - 1) / 0.05 - 0.5 * ((unit[:, 1] - 0.1) / 0.1) ** 2

    chains = run(log_like, 2, kind=kind, steps=6000)
    assert stats.kstest(1 - chains.draws[:, 0], stats.expon(scale=0.05).cdf).statistic < 0.02
    assert stats.kstest(chains.draws[:, 1], stats.truncnorm(-1, 9, 0.1, 0.1).cdf).statistic < 0.02
    np.testing.assert_allclose(chains.log_like.ravel(), log_like(chains.draws))
    np.testing.assert_allclose(chains.best_log_like, log_like(chains.best_unit))
    assert (chains.best_log_like >= chains.log_like.max(axis=1)).all()


def test_two_modes_get_their_weights_and_their_evidence():
    chains = run(two_modes, 8)
    assert chains.log_z.mean() == pytest.approx(4 * np.log(2 * np.pi), abs=0.05)
    assert light_mode_share(chains.draws) == pytest.approx(LIGHT_MODE_WEIGHT, abs=0.02)
    assert diagnostics(chains).converged


def test_a_narrow_curved_degeneracy():
    def across(unit):
        return (unit[:, 1] - 0.2 - 2 * (unit[:, 0] - 0.5) ** 2) / 0.003

    chains = run(lambda unit: -0.5 * across(unit) ** 2, 4, jobs=1)
    assert diagnostics(chains).converged
    assert stats.kstest(chains.draws[:, 0], "uniform").statistic < 0.03
    assert across(chains.draws).std() == pytest.approx(1, abs=0.04)


def test_chains_caught_in_separate_modes_have_not_converged():
    assert not diagnostics(run(two_modes, 8, kind="metropolis", steps=1000)).converged


def test_the_step_limit_ends_the_default_sampler():
    chains = run(two_modes, 2, steps=20, jobs=1)
    assert chains.unit.shape[1] == 20


def test_chains_that_never_move_have_finite_diagnostics():
    unit = np.full((4, 50, 2), 0.5)
    found = diagnostics(Chains(unit, unit[..., 0], unit[:, 0], unit[:, 0, 0]))
    assert not found.converged
    assert np.isfinite([found.r_hat, found.ess]).all()


@pytest.mark.parametrize("jobs", [3, 9])
def test_metropolis_jobs_share_out_the_chains(jobs, tmp_path):
    settings = SamplerSettings(kind="metropolis", chains=7, jobs=jobs, steps=41)
    paths = [tmp_path / f"{job}.h5" for job in range(jobs)]
    for job, path in enumerate(paths):
        sample(two_modes, 2, settings, job=job, seed=1).save(path)
    chains = load_chains(paths)
    assert chains.unit.shape == (7, 20, 2)
    assert len(np.unique(chains.best_unit, axis=0)) == 7


@BOTH
def test_the_seed_fixes_the_draws(kind):
    first, again, other = (
        run(two_modes, 2, seed, kind=kind, steps=50, jobs=1).unit for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_walkers_spread_along_a_curved_ridge_from_one_end():
    def ridge(x):
        return 0.1 + 3 * (x - 0.5) ** 2

    def log_like(unit):
        return -0.5 * ((unit[:, 1] - ridge(unit[:, 0])) / 0.02) ** 2

    rng = np.random.default_rng(0)
    x = rng.uniform(0.7, 0.9, 200)
    starts = np.column_stack([x, rng.normal(ridge(x), 0.02), rng.random(200)])
    x, y, _ = spread(log_like, starts, rng).T
    assert (x < 0.5).mean() > 0.1
    assert (y - ridge(x)).std() == pytest.approx(0.02, rel=0.2)
