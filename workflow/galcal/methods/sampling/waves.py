"""Decide what an `emulate` study runs next: another wave, or the confirmations."""

from functools import partial
from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.runs import Evaluations, Proposal
from galcal.methods.sampling.chains import Chains
from galcal.methods.sampling.likelihood import score
from galcal.methods.sampling.minimise import minimise
from galcal.methods.sampling.selection import first_new, likely_to_run, spread_out
from galcal.methods.sampling.tempering import temper
from galcal.methods.settings import Method
from galcal.problem.objective import Objective

MOST_SHIFT = 0.3
"""The posterior has settled if no mean or width moved by more than this many widths."""
EXPLORING_SHARE, BEST_SHARE = 0.1, 0.25
CAUTIONS = (1.0, 0.0, 2.5)
"""Best fits are sought with these multiples of the emulator's error added to the residuals."""


def next_round(
    method: Method,
    objective: Objective,
    data: Evaluations,
    emulator: Emulator,
    chains: Chains,
    remaining: int,
    *,
    seed: int,
    state: dict[str, Any],
) -> Proposal:
    """`emulator` was trained on `data` and gave `chains`; `state` is the last proposal's.

    Runs agree with the emulator if it missed their log-likelihood by less than that varies
    over the posterior.
    """
    rng = np.random.default_rng([seed, len(data.unit), len(data.failed)])
    room = remaining - method.confirmations()
    shift, surprise = _shift(chains, state), _surprise(method, objective, data, state)
    progress = ""
    if np.isfinite(shift + surprise):
        progress = (
            f" The last wave moved the posterior by {shift:.2f} of its width, and the emulator "
            f"missed the log-likelihood of its runs by a median of {surprise:.2f}."
        )
    if not method.waves:
        note = "One design, with no waves."
    elif shift <= MOST_SHIFT and surprise <= max(1, chains.log_like.std()):
        note = f"The posterior settled and real runs agree with the emulator.{progress}"
    elif room <= 0:
        note = f"method.runs was spent before the posterior was seen to settle.{progress}"
    else:
        # Equal waves, so that the last is not a stub that costs a whole retraining.
        size = -(-room // max(1, round(room / method.round_size())))
        unit = _wave(method, objective, data, emulator, chains, size, rng)
        if len(unit):
            state = {
                "mean": chains.draws.mean(axis=0).tolist(),
                "width": chains.draws.std(axis=0).tolist(),
                "unit": unit.tolist(),
                "expected": score(objective, method.likelihood, emulator.mean(unit)).tolist(),
            }
            return Proposal(unit, "search", progress.strip(), state)
        note = "The posterior holds no point that has not been run."
    count = min(remaining, method.confirmations())
    unit = _confirmations(method, objective, data, emulator, chains, count, rng)
    return Proposal(unit, "confirm", note)


def _shift(chains: Chains, state: dict[str, Any]) -> float:
    if not state:
        return np.inf
    mean, width = chains.draws.mean(axis=0), chains.draws.std(axis=0)
    changes = np.abs([mean - state["mean"], width - state["width"]])
    return float((changes / (width + 1e-12)).max())


def _surprise(
    method: Method, objective: Objective, data: Evaluations, state: dict[str, Any]
) -> float:
    """Compare the last wave's runs with what the emulator expected before it saw them."""
    actual = score(objective, method.likelihood, data.log_y)
    misses = []
    for point, expected in zip(state.get("unit", []), state.get("expected", []), strict=True):
        same = np.abs(data.unit - point).max(axis=1) < 1e-5
        misses += np.abs(actual[same] - expected).tolist()
    return float(np.median(misses)) if misses else np.inf


def _wave(
    method: Method,
    objective: Objective,
    data: Evaluations,
    emulator: Emulator,
    chains: Chains,
    size: int,
    rng: np.random.Generator,
) -> Array:
    """The emulated best fits, points that its error could make good, and posterior draws."""
    tried = np.concatenate([data.unit, data.failed])
    best = _best_fits(objective, data, emulator, chains, rng)
    wave = first_new(likely_to_run(best, data), round(BEST_SHARE * size), tried)

    def hopeful(unit: Array) -> Array:
        mean, sigma = emulator.predict(unit)
        nearest = mean + np.clip(objective.observed - mean, -sigma, sigma)
        return score(objective, method.likelihood, nearest)

    explorers = temper(hopeful, data.unit.shape[1], 400, rng).unit
    draws = rng.permutation(chains.draws)[: max(200, 4 * size)]
    for pool, total in (
        (likely_to_run(explorers, data), len(wave) + round(EXPLORING_SHARE * size)),
        (likely_to_run(draws, data), size),
        (draws, size),
    ):
        more = spread_out(pool, total - len(wave), np.concatenate([tried, wave]))
        wave = np.concatenate([wave, more])
    return wave


def _best_fits(
    objective: Objective,
    data: Evaluations,
    emulator: Emulator,
    chains: Chains,
    rng: np.random.Generator,
) -> Array:
    """The optimum for each caution, then good points between those and the likeliest draws."""

    def expected(unit: Array, caution: float) -> Array:
        mean, sigma = emulator.predict(unit)
        errors = caution * sigma * objective.slopes(mean)
        return np.hypot(objective.residuals(mean), errors) @ objective.bin_weights

    likeliest = rng.permutation(_likeliest(chains, 200))
    starts = np.concatenate([likeliest, data.unit[np.argsort(objective(data.log_y))[:8]]])
    seed, dimensions = int(rng.integers(2**31)), starts.shape[1]
    optima = np.array(
        [
            minimise(partial(expected, caution=caution), dimensions, seed=seed, starts=starts)
            for caution in CAUTIONS
        ]
    )
    anchors = rng.choice(optima, len(starts))
    between = anchors + rng.uniform(0.2, 0.9, (len(starts), 1)) * (starts - anchors)
    return np.concatenate([optima, between[np.argsort(expected(between, CAUTIONS[0]))]])


def _likeliest(chains: Chains, count: int) -> Array:
    """Distinct draws, the likeliest first."""
    _, rows = np.unique(chains.draws, axis=0, return_index=True)
    return chains.draws[rows[np.argsort(-chains.log_like.ravel()[rows], kind="stable")[:count]]]


def _confirmations(
    method: Method,
    objective: Objective,
    data: Evaluations,
    emulator: Emulator,
    chains: Chains,
    count: int,
    rng: np.random.Generator,
) -> Array:
    tried = np.concatenate([data.unit, data.failed])
    if method.sampler.kind == "metropolis":
        order = np.argsort(-chains.best_log_like, kind="stable")
        return first_new(chains.best_unit[order], count, tried)
    best = likely_to_run(_best_fits(objective, data, emulator, chains, rng), data)
    draws = _likeliest(chains, 20 * count)
    ranked = [best[: -(-2 * count // 5)], likely_to_run(draws, data), draws]
    return first_new(np.concatenate(ranked), count, tried)
