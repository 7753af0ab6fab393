"""Searches with a cheap version of the model, on a line whose posterior is known."""

import numpy as np
import pytest
from scipy import stats

from galcal.methods.loop import search
from galcal.methods.runs import Runs
from galcal.methods.strategies.base import Abilities
from galcal.methods.strategies.kinds import create_strategy
from tests.methods.strategies.line import OBSERVED, SIGMA, X, strategy, values, verdict

COST, BUDGET = 0.2, 30


def searched(cheap_line, **method):
    plain = strategy(runs=BUDGET, **method)
    chosen = create_strategy(plain.problem, plain.method, 0, Abilities(cheap_cost=COST))

    def evaluate(proposal):
        level, slope = plain.problem.space.from_unit(proposal.unit).T[..., None]
        cheap = np.array(proposal.column("cheap"))[:, None]
        log_y = np.where(cheap, cheap_line(level, slope), level + slope * X).round(9)
        return log_y, np.zeros_like(log_y)

    return search(chosen, evaluate)


def biased(level, slope):
    return level + 0.15 + 0.9 * slope * X


def useless(level, slope):
    return np.sin(90 * level + 70 * slope * X)


@pytest.mark.parametrize("cheap_line", [biased, useless])
def test_the_posterior_is_the_full_models(cheap_line):
    found = searched(cheap_line)
    runs, said = found.runs, verdict(found)
    exact = stats.norm(OBSERVED.mean(), SIGMA / np.sqrt(6))
    assert stats.kstest(values(found)[:, 0], exact.cdf).statistic < 0.1
    assert said.posterior == "verified" and not runs.cheap[said.best.row]
    assert not runs.cheap[runs.has_role("verify", "confirm")].any()
    assert runs.cheap.any() and runs.usual.sum() + COST * runs.cheap.sum() <= BUDGET + 1e-9
    if cheap_line is useless:
        assert COST * runs.cheap.sum() < BUDGET / 5 and not runs.cheap[runs.rounds > 0].any()


@pytest.mark.parametrize("cheap_line", [biased, useless])
def test_the_optimiser_ends_at_the_full_models_best_fit(cheap_line):
    found = searched(cheap_line, kind="optimise")
    runs, objective = found.runs, found.strategy.problem.objective
    level, slope = np.mgrid[-1:1:300j, -1:2:300j].reshape(2, -1, 1)
    least = objective(level + slope * X).min()
    assert objective(runs.log_y[runs.best(objective)]) < 1.15 * least
    assert 0 < COST * runs.cheap.sum() < BUDGET / 5
    assert BUDGET - 1 < runs.usual.sum() + COST * runs.cheap.sum() <= BUDGET


@pytest.mark.parametrize("method", [{"waves": False}, {"kind": "optimise", "optimiser": "ei"}])
def test_the_published_methods_make_no_cheap_run(method):
    plain = strategy(runs=BUDGET, **method)
    chosen = create_strategy(plain.problem, plain.method, 0, Abilities(cheap_cost=COST))
    first = chosen.design(Runs.empty(2, 6), BUDGET)
    assert len(first.unit) and not any(first.column("cheap"))
