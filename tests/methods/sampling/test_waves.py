import json
from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from galcal.methods.sampling.likelihood import log_likelihood
from galcal.methods.sampling.sample import sample
from galcal.methods.sampling.waves import next_round
from galcal.methods.settings import Method, SamplerSettings
from tests.methods.sampling.targets import KnownEmulator, make_objective

MODES = np.array([[0.2, 0.5], [0.8, 0.5]])
OBJECTIVE = make_objective([0, 0, 0])
DESIGN = np.random.default_rng(0).random((30, 2))


def curves(unit):
    """Perfect at the second of MODES, and about seven times less probable at the first."""
    x, y = unit.T
    return np.stack([2 * (x - 0.2) * (x - 0.8), y - 0.5, 0.05 * np.minimum(x - 0.8, 0)], axis=1)


MODEL = KnownEmulator(curves, error=0.002)


@cache
def chains_for(sampler):
    log_like = log_likelihood(MODEL, OBJECTIVE, Method().likelihood)
    return sample(log_like, 2, sampler, job=0, seed=0)


def propose(data, remaining=200, state=None, **method):
    method = Method(**method)
    chains = chains_for(method.sampler)
    return next_round(method, OBJECTIVE, data, MODEL, chains, remaining, seed=0, state=state or {})


def test_a_wave_goes_to_both_modes_and_repeats_no_run():
    wave = propose(MODEL.evaluate(DESIGN), per_round=20)
    assert (wave.role, len(wave.unit)) == ("search", 20)
    distances = cdist(wave.unit, MODES)
    assert np.median(distances.min(axis=1)) < 0.1
    assert ((distances < 0.1).sum(axis=0) >= 3).all()
    assert pdist(np.concatenate([wave.unit, DESIGN])).min() > 0
    assert np.array_equal(wave.unit, propose(MODEL.evaluate(DESIGN), per_round=20).unit)


def test_waves_stop_only_once_real_runs_agree():
    wave = propose(MODEL.evaluate(DESIGN))
    state = json.loads(json.dumps(wave.state, allow_nan=False))
    runs = np.concatenate([DESIGN, wave.unit])
    last = propose(MODEL.evaluate(runs), 150, state)
    assert (last.role, len(last.unit)) == ("confirm", Method().confirmations())
    assert "settled" in last.note
    assert OBJECTIVE(curves(np.concatenate([runs, last.unit]))).min() < 1e-3
    assert cdist(last.unit, runs).min() > 0

    surprising = KnownEmulator(lambda unit: curves(unit) + 0.2).evaluate(runs)
    assert propose(surprising, 150, state).role == "search"
    moved = state | {"mean": [0.2, 0.5]}
    assert propose(MODEL.evaluate(runs), 150, moved).role == "search"


@pytest.mark.parametrize("remaining", [1, 8, 20])
def test_the_last_runs_are_confirmations(remaining):
    last = propose(MODEL.evaluate(DESIGN), remaining, confirm=20)
    assert (last.role, len(last.unit)) == ("confirm", remaining)
    assert "spent" in last.note


def test_a_wave_leaves_room_for_the_confirmations():
    assert len(propose(MODEL.evaluate(DESIGN), 23, confirm=20).unit) == 3


def test_a_wave_avoids_points_that_broke_the_model():
    failed = MODES[0] + np.random.default_rng(1).normal(0, 0.03, (30, 2))
    wave = propose(MODEL.evaluate(DESIGN, failed), per_round=20)
    assert len(wave.unit) == 20
    assert cdist(wave.unit, MODES[:1]).min() > 0.03


def test_metropolis_confirms_each_chains_best_point():
    sampler = SamplerSettings(kind="metropolis", chains=6, jobs=1, steps=200)
    last = propose(MODEL.evaluate(DESIGN), waves=False, sampler=sampler, confirm=6)
    assert last.role == "confirm"
    assert sorted(last.unit.tolist()) == sorted(chains_for(sampler).best_unit.tolist())
