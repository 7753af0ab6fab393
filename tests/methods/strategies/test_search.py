import json
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
from scipy import stats

from galcal.methods.density import Density
from galcal.methods.emulator.storage import assemble
from galcal.methods.loop import Search
from galcal.methods.posterior import Posterior, train
from galcal.methods.runs import Proposal, Runs
from galcal.methods.settings import Method
from galcal.methods.verdict import assess
from galcal.problem.nuisance import Nuisance
from tests.methods.strategies.line import OBSERVED, SIGMA, X, run, strategy, values, verdict

LEVEL, LEVEL_WIDTH = OBSERVED.mean(), SIGMA / np.sqrt(6)
SLOPE, SLOPE_WIDTH = OBSERVED @ X / (X @ X), SIGMA / np.sqrt(X @ X)


@cache
def plain():
    return run(strategy(runs=60))


def follows(draws, mean, width):
    return stats.kstest(draws, stats.norm(mean, width).cdf).statistic < 0.06


def test_an_easy_posterior_is_right_verified_and_found_early():
    found = plain()
    level, slope = values(found).T
    assert follows(level, LEVEL, LEVEL_WIDTH)
    assert follows(slope, SLOPE, SLOPE_WIDTH)
    said = verdict(found)
    assert (said.fit, said.posterior, said.more_runs) == ("good", "verified", 0)
    assert len(found.runs) < 60
    assert set(found.runs.roles[said.verify_rows]) == {"verify"}
    assert not found.seen[said.verify_rows].any()
    best = found.runs.log_y[said.best.row]
    assert said.best.chi2 == pytest.approx(np.square((best - OBSERVED) / SIGMA).sum())
    peak = stats.norm(LEVEL + SLOPE * X, SIGMA).logpdf(OBSERVED).sum()
    exact = peak + np.log(2 * np.pi * LEVEL_WIDTH * SLOPE_WIDTH / (2 * 3))
    assert said.evidence.log_z == pytest.approx(exact, abs=0.1)
    json.dumps(asdict(said), allow_nan=False)


def test_nothing_is_verified_without_fresh_runs_that_agree_and_chains_that_do():
    found = plain()
    runs, chosen, fit = found.runs, found.strategy, found.posterior
    fresh = runs.has_role("verify")

    def judged(runs=runs, posterior=fit):
        said = assess(chosen.problem, chosen.method, runs, chosen.seen(runs), posterior, 0)
        assert said.posterior == "unverified"
        return said.reason

    assert "No round of fresh runs" in judged(runs.take(~fresh))
    assert "missed" in judged(replace(runs, log_y=runs.log_y + 0.15 * fresh[:, None]))
    elsewhere = replace(runs, unit=runs.unit + 0.1 * fresh[:, None])
    assert "No round of fresh runs" in judged(elsewhere)
    by_level = fit.chains.draws[np.argsort(fit.chains.draws[:, 0])]
    stuck = replace(fit.chains, unit=by_level.reshape(fit.chains.unit.shape))
    assert "not converged" in judged(posterior=Posterior(fit.emulator, stuck))


def test_a_failed_test_is_followed_by_a_wave_that_learns_from_it():
    found = plain()
    chosen, fresh = found.strategy, found.runs.has_role("verify")
    runs = replace(found.runs, log_y=found.runs.log_y + 0.15 * fresh[:, None])
    wave = chosen.ask(runs, 30, {"verifying": True}, found.posterior)
    assert set(wave.column("role")) == {"search"}
    after = runs.extended(wave, *np.zeros((2, len(wave.unit), 6)))
    assert chosen.seen(after)[after.has_role("verify")].all()


def test_enough_reused_runs_are_verified_at_once():
    runs = plain().runs
    reused = replace(runs, roles=np.full(len(runs), "reused"), rounds=np.full(len(runs), -1))
    found = run(replace(strategy(), seed=1), runs=reused)
    assert found.runs.rounds.max() == 0
    assert verdict(found).posterior == "verified"


def test_an_edit_is_verified_anew_within_the_refit_budget():
    found = run(strategy(target={"observed": OBSERVED + 0.3}), runs=plain().runs, budget=8)
    said = verdict(found)
    assert len(found.runs) <= len(plain().runs) + 8
    assert said.posterior == "verified"
    assert min(said.verify_rows) >= len(plain().runs)


def test_priors_and_nuisance_parameters_match_the_closed_form():
    prior = {"level": {"range": [-1, 1], "prior": {"normal": [0.1, 0.05]}}}
    nuisance = Nuisance(y_offset={"normal": [0, 0.08]})
    found = run(strategy(prior, {"nuisance": nuisance}))
    problem = found.strategy.problem
    design = problem.space.from_unit(found.runs.unit[found.runs.has_role("design")])
    assert np.abs(design[:, 0] - 0.1).max() < 0.15
    precision = np.diag([0.05**-2, 0.08**-2]) + LEVEL_WIDTH**-2
    covariance = np.linalg.inv(precision)
    mean = covariance @ (np.array([0.1 / 0.05**2, 0]) + LEVEL / LEVEL_WIDTH**2)
    offset = problem.systematics.space.from_unit(found.posterior.chains.nuisance).ravel()
    assert follows(values(found)[:, 0], mean[0], np.sqrt(covariance[0, 0]))
    assert follows(offset, mean[1], np.sqrt(covariance[1, 1]))
    said = verdict(found)
    data = SIGMA**2 * np.eye(6) + 0.05**2 + 0.08**2
    slopes = np.linspace(-1, 2, 601)[:, None]
    exact = np.log(stats.multivariate_normal(0.1 - OBSERVED, data).pdf(-slopes * X).mean())
    assert said.evidence.log_z == pytest.approx(exact, abs=0.1)
    assert said.posterior == "verified"


def test_an_integers_posterior_matches_a_grid():
    wide = {"sigma": np.full(6, 1.0)}
    found = run(strategy({"slope": {"range": [-1, 3], "integer": True}}, wide))
    exact = stats.norm(SLOPE, 1 / np.sqrt(X @ X)).pdf(np.arange(-1, 4))
    shares = [(values(found)[:, 1] == slope).mean() for slope in range(-1, 4)]
    np.testing.assert_allclose(shares, exact / exact.sum(), atol=0.04)


@pytest.mark.parametrize("kind", ["emulate", "optimise"])
def test_no_whole_point_is_run_twice(kind):
    whole = {name: {"range": [-1, 2], "integer": True} for name in ("level", "slope")}
    found = run(strategy(whole, kind=kind, runs=24, sampler={"jobs": 1, "steps": 20}))
    points = found.strategy.problem.space.from_unit(found.runs.unit)
    assert len(np.unique(points, axis=0)) == len(points) >= 8


def test_a_grid_that_has_been_run_whole_needs_no_fresh_runs():
    whole = {name: {"range": [-1, 1], "integer": True} for name in ("level", "slope")}
    found = run(strategy(whole, {"sigma": np.full(6, 1.0)}))
    said = verdict(found)
    assert (len(found.runs), said.posterior, said.more_runs) == (9, "verified", 0)
    exact = stats.norm(SLOPE, 1 / np.sqrt(X @ X)).pdf([-1, 0, 1])
    shares = [(values(found)[:, 1] == slope).mean() for slope in (-1, 0, 1)]
    np.testing.assert_allclose(shares, exact / exact.sum(), atol=0.04)


def test_a_few_runs_cannot_excuse_a_miss_as_noise():
    def rough(level, slope, _):
        return 0.5 * np.sin(40 * level + 30 * slope + 9 * X)

    said = verdict(run(strategy(runs=8, sampler={"jobs": 1, "steps": 20}), rough))
    assert (said.fit, said.datasets["line"].noise) == ("poor", 0)


def test_the_posterior_keeps_out_of_where_the_model_fails():
    edge = LEVEL - LEVEL_WIDTH  # so 84% of the unhindered posterior fails
    found = run(strategy(), lambda level, *_: np.nan if level > edge else 0)
    assert (values(found)[:, 0] > edge).mean() < 0.2


def test_frozen_noise_is_measured_and_removed():
    offsets = [0.15, -0.1, 0.05, -0.1]
    found = run(strategy(replicates=9, runs=60), lambda *given: offsets[given[2]])
    assert follows(values(found)[:, 0], LEVEL, np.hypot(LEVEL_WIDTH, np.std(offsets, ddof=1) / 2))
    said = verdict(found)
    assert said.datasets["line"].frozen_noise == pytest.approx(np.std(offsets, ddof=1))
    assert said.posterior == "verified"
    assert len(found.runs) <= 60


@pytest.mark.parametrize("shape", [np.ones(6), X**2 - np.mean(X**2)], ids=["mimicked", "bent"])
def test_the_evidences_error_allows_for_other_seeds(shape):
    sizes = [0.15, -0.1, 0.05, -0.1]
    found = run(strategy(replicates=9, runs=60), lambda *given: sizes[given[2]] * shape)
    seen = found.runs.take(found.seen)
    frozen = Density(found.strategy.problem, seen, found.posterior.emulator).frozen.covariance
    any_line = 100 * (1 + np.outer(X, X))
    evidence = stats.multivariate_normal(OBSERVED, SIGMA**2 * np.eye(6) + frozen + any_line)
    offsets = np.random.default_rng(0).multivariate_normal(np.zeros(6), frozen, 5000)
    scatter = evidence.logpdf(offsets).std()
    assert verdict(found).evidence.error == pytest.approx(scatter, rel=0.3, abs=0.1)


@pytest.mark.parametrize(("wavelength", "left"), [(4, 0.1), (1e-4, 0)])
def test_a_seeds_noise_stays_in_the_likelihood_unless_the_emulator_averages_it(wavelength, left):
    chosen, rng = strategy(), np.random.default_rng(0)
    phases = rng.uniform(0, 2 * np.pi, (4, 6))

    def evaluate(proposal):
        angles = 2 * np.pi * (proposal.unit @ [[7], [5]]) / wavelength
        log_y = proposal.unit[:, :1] + 0.1 * 2**0.5 * np.sin(angles + phases[proposal.replicate])
        return log_y, 0 * log_y

    design = Proposal(rng.random((60, 2)), "design", replicate=[0] * 60)
    again = Proposal(design.unit[:8].repeat(3, axis=0), "repeat", replicate=[1, 2, 3] * 8)
    runs = Runs.empty(2, 6).extended(design, *evaluate(design)).extended(again, *evaluate(again))
    emulator = assemble([train(chosen.problem, chosen.method, runs, 0, 0)])
    frozen = Density(chosen.problem, runs, emulator).frozen
    assert np.sqrt(np.diag(frozen.covariance).mean()) == pytest.approx(left, abs=0.03)


def test_run_to_run_noise_does_not_refuse_a_right_posterior():
    rng = np.random.default_rng(0)
    found = run(strategy(runs=100, per_round=60), lambda *_: 0.05 * rng.normal())
    level = values(found)[:, 0]
    assert level.mean() == pytest.approx(LEVEL, abs=0.35 * LEVEL_WIDTH)
    assert level.std() == pytest.approx(LEVEL_WIDTH, rel=0.1)
    assert verdict(found).posterior == "verified"


def test_an_optimisers_best_fit_is_scored_by_runs_that_did_not_select_it():
    found = run(strategy(kind="optimise", replicates=9, runs=24), lambda *given: 0.2 * given[2])
    runs, said = found.runs, verdict(found)
    assert (len(runs), runs.replicate[-3:].tolist()) == (24, [1, 2, 3])
    assert said.best.fresh_rows == [21, 22, 23]
    scores = np.abs(runs.log_y[-3:] - OBSERVED).mean(axis=1)
    assert (said.best.objective, said.best.error) == pytest.approx(
        (scores.mean(), stats.sem(scores))
    )
    assert said.posterior == "unverified"
    assert not (said.whole_box.passed or said.near_fit.passed)
    assert said.more_runs > 0


@pytest.mark.parametrize("kind", ["emulate", "optimise"])
def test_a_model_that_ignores_its_parameters_is_stopped_and_never_good(kind):
    found = run(strategy(kind=kind, runs=12), lambda a, b, _: OBSERVED - a - b * X)
    said = verdict(found)
    assert len(found.runs) < 12
    assert (said.fit, said.posterior) == ("poor", "unverified")
    assert "does not depend on the parameters" in found.note == said.text


def test_a_model_one_dex_off_is_a_poor_fit_with_the_default_likelihood():
    found = run(strategy({"level": [1.2, 1.5]}, runs=12, likelihood={}))
    said = verdict(found)
    assert said.fit == "poor"
    assert said.predictive < 1e-6
    assert 0.4 < said.datasets["line"].discrepancy < 1.5


def test_the_papers_method_is_one_hypercube_and_each_chains_best_point():
    published = {"waves": False, "design": "latin", "likelihood": {"emulator_error": False}}
    sampler = {"kind": "metropolis", "chains": 6, "steps": 200, "jobs": 2}
    found = run(strategy(replicates=3, runs=26, confirm=6, sampler=sampler, **published))
    assert found.runs.roles.tolist() == ["design"] * 18 + ["holdout"] * 2 + ["confirm"] * 6
    assert sorted(found.runs.unit[20:].tolist()) == sorted(
        found.posterior.chains.best_unit.tolist()
    )
    full = strategy(replicates=3, runs=3100, confirm=100, holdout=100, sampler=sampler, **published)
    assert len(full.design(Runs.empty(2, 6), 3100).unit) == 3000


def test_a_wave_goes_to_both_modes():
    chosen = strategy({"slope": [-1.2, 1.2]}, runs=100, first_design=20, per_round=16, tolerance=0)

    def squared(level, slope, _):
        return (slope**2 - slope) * X

    runs = run(chosen, squared, budget=20 + chosen.method.closing_size()).runs
    runs = runs.take(runs.has_role("design", "holdout"))
    wave = chosen.ask(runs, 80, {}, Search(chosen, runs).fit(rough=True))
    slopes = chosen.problem.space.from_unit(wave.unit)[:, 1]
    for mode in (-np.sqrt(SLOPE), np.sqrt(SLOPE)):
        assert (np.abs(slopes - mode) < 0.2).sum() >= 4


def test_small_budgets_keep_most_runs_for_the_search():
    assert [Method(runs=runs).closing_size() for runs in (12, 30, 300)] == [2, 6, 32]
