import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from galcal.errors import InputError
from galcal.methods.emulator.learning import holdout_error, learning_curves
from galcal.methods.emulator.recipes import choose_recipe, member_count
from galcal.methods.emulator.storage import assemble, load_emulator, save_member, training_curves
from galcal.methods.emulator.training import train_member
from galcal.methods.runs import Evaluations
from galcal.methods.settings import EmulatorSettings
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space

SPACE = Space(("a", "b", "c"), np.array([0.1, -1, 1]), np.array([5.0, 1, 9]), np.arange(3) == 2)
X = np.linspace(0, 1, 8)
OBJECTIVE = Objective((Target("curve", X, -X, np.full(8, -2.0)),), divisor=1)
RESIDUAL = EmulatorSettings(recipe="residual", epochs=60)


def truth(unit):
    a, b, c = unit.T[:, :, None]
    return np.sin(2 * a) * b - (0.5 + 3 * c) * X**2


def simulate(count, seed):
    """Noise grows with the first parameter, and the last bins are often empty."""
    rng = np.random.default_rng(seed)
    unit = rng.random((count, 3))
    noise = np.broadcast_to(0.01 + 0.08 * unit[:, :1], (count, 8))
    log_y = np.maximum(truth(unit) + rng.normal(0, noise), OBJECTIVE.floor)
    return Evaluations(unit, log_y, noise, unit[:0])


DATA, FRESH = simulate(700, 0), simulate(1000, 1)


@pytest.fixture(scope="module")
def members():
    return [train_member(DATA, SPACE, OBJECTIVE, RESIDUAL, member=m, seed=0) for m in range(2)]


@pytest.fixture
def paths(members, tmp_path):
    paths = [tmp_path / f"{index}.h5" for index in range(len(members))]
    for path, member in zip(paths, members, strict=True):
        save_member(path, member)
    return paths


def test_auto_takes_networks_only_for_many_runs():
    auto = EmulatorSettings()
    assert (choose_recipe(auto, 300), member_count(auto, 300)) == ("gp", 1)
    assert (choose_recipe(auto, 3000), member_count(auto, 3000)) == ("residual", 5)
    assert choose_recipe(EmulatorSettings(recipe="madar"), 300) == "madar"


def test_the_ensemble_sees_through_the_noise(members):
    expected = np.maximum(truth(FRESH.unit), OBJECTIVE.floor)
    assert np.abs(assemble(members).mean(FRESH.unit) - expected).mean() < 0.015


def test_empty_bins_are_upper_limits(members):
    far_below = truth(FRESH.unit) < OBJECTIVE.floor - 0.4
    predicted = assemble(members).mean(FRESH.unit)
    assert (predicted == OBJECTIVE.floor)[far_below].mean() > 0.98


def test_error_bars_cover_fresh_runs_and_follow_the_noise(members):
    mean, sigma = assemble(members).predict(FRESH.unit)
    scores = (np.abs(mean - FRESH.log_y) / sigma)[FRESH.log_y > OBJECTIVE.floor]
    assert 0.6 < (scores < 1).mean() < 0.76
    assert 0.9 < (scores < 1.96).mean() < 0.98
    assert sigma[FRESH.unit[:, 0] > 0.8].mean() > 2 * sigma[FRESH.unit[:, 0] < 0.2].mean()


def test_members_tell_their_own_error_from_the_noise(members):
    emulator = assemble(members)
    mean, own, noise = emulator.split(FRESH.unit)
    filled = truth(FRESH.unit) > OBJECTIVE.floor + 0.2
    error = np.abs(mean - truth(FRESH.unit))[filled]
    assert 0.5 < np.median(own[filled]) / np.quantile(error, 0.68) < 1.5
    assert np.median((noise / FRESH.noise)[filled]) == pytest.approx(1, abs=0.2)
    assert np.abs(emulator.noise_correlation - np.eye(8)).max() < 0.3


@pytest.mark.parametrize("count", [1, 2])
def test_a_networks_fields_are_smooth_and_as_large_as_its_own_error(members, count):
    emulator, unit = assemble(members[:count]), np.vstack([FRESH.unit[0] + 1e-4, FRESH.unit[:9]])
    fields = emulator.error_fields(unit, 4000, np.random.default_rng(0))
    np.testing.assert_allclose(fields.std(axis=0), emulator.split(unit)[1], rtol=0.06)
    between = np.corrcoef(fields[:, :, 0].T)[0]
    assert between[1] > 0.99
    assert np.median(between[2:]) < 0.8


def test_training_is_deterministic_and_ignores_weights(members):
    weighted = Objective((replace(OBJECTIVE.targets[0], weight=7),), divisor=3)
    again = train_member(DATA, SPACE, weighted, RESIDUAL, member=1, seed=0)
    np.testing.assert_equal(again, members[1])
    assert not np.array_equal(members[0]["centre"], members[1]["centre"])


def test_stored_members_predict_the_same(members, paths):
    stored = load_emulator(paths).predict(FRESH.unit)
    np.testing.assert_array_equal(stored, assemble(members).predict(FRESH.unit))
    for curves in training_curves(paths):
        assert curves["loss"].shape == curves["validation_loss"].shape
        assert curves["validation_loss"][-1] < 0.5 * curves["validation_loss"][0]


def test_loading_needs_neither_tensorflow_nor_scipy(paths):
    program = (
        "import sys; from galcal.methods.emulator.storage import load_emulator;"
        "load_emulator(sys.argv[1:]).predict([[0.5] * 3]);"
        "assert not {'tensorflow', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, *paths], check=True)


@pytest.mark.parametrize("value", [-0.01, 1.01, np.nan])
def test_the_emulator_refuses_to_extrapolate(members, value):
    with pytest.raises(InputError, match="parameter 2 is outside"):
        assemble(members).mean(np.array([[0.5, value, 0.5]]))


def test_too_few_runs_for_a_network():
    with pytest.raises(InputError, match="at least 4 finished runs"):
        train_member(simulate(3, 0), SPACE, OBJECTIVE, RESIDUAL, member=0, seed=0)


def test_a_stored_gaussian_process_has_no_training_curve(tmp_path):
    member = train_member(simulate(60, 0), SPACE, OBJECTIVE, EmulatorSettings(), member=0, seed=0)
    save_member(tmp_path / "gp.h5", member)
    assert holdout_error(load_emulator([tmp_path / "gp.h5"]), FRESH) < 0.1
    assert training_curves([tmp_path / "gp.h5"]) == []


def test_madar_is_the_published_network_and_numpy_matches_keras():
    from galcal.methods.emulator.madar import build_madar

    settings = EmulatorSettings(recipe="madar", epochs=4)
    member = train_member(simulate(50, 0), SPACE, OBJECTIVE, settings, member=0, seed=0)
    assert [member[f"weights_{i}"].shape[1] for i in range(7)] == [512] * 6 + [8]
    assert (len(member["loss"]), len(member["residuals"])) == (4, 10)
    model = build_madar(3, 8)
    model.set_weights([member[f"{kind}_{i}"] for i in range(7) for kind in ("weights", "bias")])
    expected = np.array(model((FRESH.unit - member["centre"]) / member["spread"]))
    np.testing.assert_allclose(assemble([member]).model.mean(FRESH.unit), expected, atol=1e-3)


def test_learning_curves_show_that_more_runs_pay():
    settings = EmulatorSettings(members=2, epochs=2)
    rows = learning_curves(simulate(80, 0), FRESH, SPACE, OBJECTIVE, settings, seed=0)

    def column(curve, name):
        return [row[name] for row in rows if row["curve"] == curve]

    assert column("runs", "runs") == [10, 20, 40, 80]
    assert column("runs", "error")[-1] < column("runs", "error")[0]
    assert column("architecture", "recipe") == ["gp", "residual", "madar"]
    assert column("members", "members") == [1, 2]
