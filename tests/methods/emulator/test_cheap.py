"""Learning from a cheap version of the model."""

from dataclasses import replace

import numpy as np
import pytest

from galcal.methods.emulator.gp_likelihood import KernelFit
from galcal.methods.emulator.gp_runs import MOST_CHEAP_RUNS, Sample, kept_cheap_runs
from galcal.methods.emulator.gp_training import TrainingSet, condition
from galcal.methods.emulator.gp_views import leave_out
from tests.methods.emulator.curves import OBJECTIVE, SPACE, points, rough, runs, smooth, train

DESIGN, FRESH = points(120, 0), points(300, 1)
FULL = runs(DESIGN[:20])
NONE = DESIGN[:0]


@pytest.fixture(scope="module")
def alone():
    return train(FULL)


@pytest.fixture(scope="module")
def helped():
    return train(replace(FULL, cheap=rough(DESIGN[10:])))


def test_cheap_runs_halve_the_error_and_the_bars_know_it(alone, helped):
    before, after = (np.abs(emulator.mean(FRESH) - smooth(FRESH)) for emulator in (alone, helped))
    assert after.mean() < 0.5 * before.mean()
    assert 0.55 < np.mean(after < helped.predict(FRESH)[1]) < 0.85
    assert helped.cheap_gain > 0.9
    assert alone.cheap_gain is None


def test_a_useless_cheap_model_changes_nothing(alone):
    emulator = train(replace(FULL, cheap=replace(rough(points(60, 2)), unit=DESIGN[:60])))
    np.testing.assert_array_equal(emulator.predict(FRESH), alone.predict(FRESH))
    assert emulator.cheap_gain < 0.2
    rows, cheap = emulator.best_value(FRESH, FRESH, 3, np.ones(16), NONE, NONE, 0.01)
    assert (len(rows), cheap.any()) == (3, False)


def test_fidelity_follows_the_price(helped):
    def spent_on_cheap(cost):
        _, cheap = helped.best_value(FRESH, FRESH[:99], 4, np.ones(16), NONE, FRESH[:3], cost)
        assert 4 - cost < np.where(cheap, cost, 1).sum() < 4.001
        return cheap.sum() * cost

    assert spent_on_cheap(0.03) > 1.5
    assert spent_on_cheap(1) == 0


def test_leaving_a_run_out_leaves_out_its_cheap_twin():
    sample = Sample.of(FULL, SPACE, OBJECTIVE).with_cheap(runs(DESIGN[10:40]), OBJECTIVE.floor)
    training = TrainingSet.of(sample, sample.reference, 1)
    fit = KernelFit(training)
    kernels = fit.kernels(np.zeros(fit.shape))
    mean, _ = leave_out(condition(kernels, training), training, sample.twins)
    for row, rest in [(3, np.r_[:20, 20:50]), (12, np.r_[:22, 23:50])]:
        expected = condition(kernels, training.take(rest)).left_out[row]
        np.testing.assert_allclose(mean[row], expected, atol=1e-5)


@pytest.mark.parametrize(("full", "cheap"), [(1, 30), (2, 1), (12, 0)])
def test_very_few_runs_of_either_kind_give_finite_answers(full, cheap):
    emulator = train(runs(DESIGN[:full], cheap=rough(DESIGN[:cheap])))
    assert np.isfinite(emulator.split(FRESH)).all()
    assert np.linalg.eigvalsh(emulator.own_correlation).min() > 0


def test_of_too_many_cheap_runs_the_latest_are_kept():
    kept = kept_cheap_runs(5000)
    assert len(set(kept)) == MOST_CHEAP_RUNS
    assert {0, *range(4700, 5000)} <= set(kept)
