"""Is the fit good, and can the posterior be trusted?"""

import math

import numpy as np
from scipy.special import logsumexp

from galcal.arrays import Array
from galcal.methods.assessment import Assessment, BestFit, DatasetFit, EmulatorTest, Evidence
from galcal.methods.density import Density
from galcal.methods.emulator.residuals import FEWEST_RUNS_FOR_NOISE
from galcal.methods.emulator_checks import more_runs, near_fit, unexplained_shares, whole_box
from galcal.methods.goodness import Yardstick, log_chances, missed, yardsticks
from galcal.methods.novelty import is_new
from galcal.methods.posterior import Posterior
from galcal.methods.runs import Runs
from galcal.methods.sampling.chains import Chains
from galcal.methods.settings import Method
from galcal.methods.strategies.base import UNMOVED
from galcal.methods.verification import Verification, verify
from galcal.problem.problem import Problem

DRAWS = 500
"""For averages over the posterior, the prior or the noise: they come out to a few per cent."""
OTHER_SEEDS = 50
"""Draws of the frozen noise: enough for its effect on the evidence to a tenth of itself."""
CLOSEST_RUNS = 30
"""The fit is judged by the closest of this many of the likeliest runs."""
TOO_STRICT = (
    "A model that misses precise data needs far fewer if the study states its accuracy, in "
    "method.likelihood.least_discrepancy."
)


def assess(
    problem: Problem, method: Method, runs: Runs, seen_mask: Array, posterior: Posterior, seed: int
) -> Assessment:
    """`posterior` rests on the runs in `seen_mask`. At least one usual run has finished."""
    emulator, chains, rng = posterior.emulator, posterior.chains, np.random.default_rng(seed)
    density, sticks = Density(problem, runs.take(seen_mask), emulator), yardsticks(problem)
    test = verify(density, chains, runs, seen_mask, seed)
    draws = chains.spaced(DRAWS)
    own, noise = np.median(emulator.split(density.model_points(draws))[1:], axis=1)
    if len(density.data.unit) < FEWEST_RUNS_FOR_NOISE:  # Only their shot noise is then known.
        noise = np.minimum(noise, np.median(density.data.noise, axis=0))
    frozen = density.frozen.covariance
    of_run = frozen + emulator.noise_correlation * noise * noise[:, None]
    of_draw = frozen + emulator.own_correlation * own * own[:, None]

    best, best_curve = _best_fit(density, runs, draws, sticks, of_run - frozen, rng)
    curves, closest = density.curves(draws), _closest_run(density, runs, draws, sticks, of_run)
    *predictive, overall = np.exp(log_chances(sticks, curves, of_draw)).mean(axis=1).tolist()
    over_prior = emulator.mean(
        problem.space.from_quantiles(rng.random((DRAWS, len(problem.space))))
    )
    shares = unexplained_shares(density, runs, over_prior)
    # Real runs say what is needed where the emulator cannot.
    typical = (curves, of_draw) if test.verified else (closest, of_run)
    datasets = {
        name: DatasetFit(
            chi2=float(stick.chi2(best_curve)[0]),
            points=len(stick.target.x),
            has_errors=stick.has_errors,
            predictive=chance,
            discrepancy=stick.discrepancy(*typical),
            noise=float(np.median(noise[stick.bins])),
            frozen_noise=density.frozen.size(stick.bins),
            unexplained=shares.get(name),
        )
        for (name, stick), chance in zip(sticks.items(), predictive, strict=True)
    }
    moves = bool((over_prior.std(axis=0) > noise).any()) and not runs.all_alike(
        problem.objective.floor
    )
    misses = missed(sticks, closest, of_run)
    needed = more_runs(test, density, method)
    tests = whole_box(shares, runs), near_fit(test, needed)
    text = f"{_of_fit(best, datasets, misses)} {_of_posterior(test, needed)}"
    strict = problem.likelihood.kind == "inferred" and not problem.likelihood.least_discrepancy
    if strict and misses and test.runs_agree and needed > method.runs:
        text += f" {TOO_STRICT}"
    if not moves:
        text, needed, tests = UNMOVED, 0, (EmulatorTest(False, UNMOVED, 0),) * 2
    return Assessment(
        fit="good" if moves and not misses else "poor",
        posterior="verified" if moves and test.verified else "unverified",
        text=text,
        best=best,
        datasets=datasets,
        predictive=overall,
        reason=test.reason if moves else UNMOVED,
        more_runs=needed,
        distance=test.error.distance,
        verify_rows=test.rows.tolist(),
        evidence=_evidence(chains, test, _evidence_scatter(density, curves, rng)),
        whole_box=tests[0],
        near_fit=tests[1],
        depends_on_parameters=moves,
    )


def _best_fit(
    density: Density,
    runs: Runs,
    draws: Array,
    sticks: dict[str, Yardstick],
    noise: Array,
    rng: np.random.Generator,
) -> tuple[BestFit, Array]:
    """And its curves (1, bins) as they would be observed. `noise` is one run's covariance."""
    objective, systematics = density.problem.objective, density.problem.systematics
    row = runs.best(objective)
    assert row is not None
    fresh = (
        runs.finished & (runs.replicate > 0) & ~runs.cheap & ~is_new(runs.unit, runs.unit[[row]])
    )
    log_y = runs.log_y[fresh] if fresh.any() else runs.log_y[[row]]
    scores = objective(log_y)
    if len(scores) > 1:
        error = scores.std(ddof=1) / math.sqrt(len(scores))
    elif fresh.any():
        error = abs(scores[0] - objective(runs.log_y[row])) / math.sqrt(2)
    else:
        error = objective(rng.multivariate_normal(log_y[0], noise, DRAWS, method="eigh")).std()
    curve, nuisance = _as_observed(density, log_y.mean(axis=0), draws)
    best = BestFit(
        row=row,
        selected_objective=float(objective(runs.log_y[row])),
        objective=float(scores.mean()),
        error=float(error),
        fresh_rows=np.flatnonzero(fresh).tolist(),
        chi2=float(sum(stick.chi2(curve)[0] for stick in sticks.values())),
        points=sum(len(stick.target.x) for stick in sticks.values()),
        nuisance=systematics.space.named(nuisance),
    )
    return best, curve


def _as_observed(density: Density, log_y: Array, draws: Array) -> tuple[Array, Array]:
    """A curve with the likeliest of the draws' nuisance parameters: (1, bins), and those."""
    systematics = density.problem.systematics
    tried = np.unique(draws[:, len(density.problem.space) :], axis=0)
    curves = systematics.apply(np.tile(log_y, (len(tried), 1)), tried)
    row = np.argmax(density.exact(curves) + systematics.space.log_prior(tried))
    return curves[[row]], tried[row]


def _closest_run(
    density: Density, runs: Runs, draws: Array, sticks: dict[str, Yardstick], noise: Array
) -> Array:
    """The curves (1, bins) with the lowest chi^2. The lowest objective ignores the errors."""
    log_y = density.frozen.remove(runs.log_y[runs.usual & runs.finished], density.problem.objective)

    def by_chi2(curves: Array) -> Array:
        total = np.sum([stick.chi2(curves, noise) for stick in sticks.values()], axis=0)
        return np.argsort(total, kind="stable")

    usual = np.median(draws[:, len(density.problem.space) :], axis=0)
    order = by_chi2(density.problem.systematics.apply(log_y, np.tile(usual, (len(log_y), 1))))
    curves = np.vstack([_as_observed(density, y, draws)[0] for y in log_y[order[:CLOSEST_RUNS]]])
    return curves[by_chi2(curves)[:1]]


def _evidence(chains: Chains, test: Verification, scatter: float) -> Evidence | None:
    if len(chains.log_z) < 2 or np.isnan(chains.log_z).any():
        return None
    sampling = chains.log_z.std(ddof=1) / math.sqrt(len(chains.log_z))
    return Evidence(float(chains.log_z.mean()), math.hypot(sampling, test.error.log_z, scatter))


def _evidence_scatter(density: Density, curves: Array, rng: np.random.Generator) -> float:
    """Of the log evidence, had the model been run with other seeds or subvolumes.

    `curves` are those of posterior draws.
    """
    if not (frozen := density.frozen.covariance).any():
        return 0.0
    usual, filled = density.exact(curves), curves > density.problem.objective.floor
    offsets = rng.multivariate_normal(np.zeros(len(frozen)), frozen, OTHER_SEEDS, method="eigh")
    return float(np.std([logsumexp(density.exact(curves + e * filled) - usual) for e in offsets]))


def _of_fit(best: BestFit, datasets: dict[str, DatasetFit], misses: list[str]) -> str:
    score = f"the best run has χ² = {best.chi2:.1f} for {best.points} points"
    if not all(fit.has_errors for fit in datasets.values()):
        score += ", with 0.1 dex for the errors that the data lack"
    if not misses:
        return f"The model fits within the errors and its own noise ({score})."
    # The posterior may give up a data set that the closest run fits.
    named = dict.fromkeys([*misses, max(datasets, key=lambda name: datasets[name].discrepancy)])
    needs = ", ".join(f"{datasets[name].discrepancy:.2g} dex in {name}" for name in named)
    return f"No run fits within the errors ({score}): the model misses by about {needs}."


def _of_posterior(test: Verification, needed: int) -> str:
    if test.verified:
        return f"The posterior is verified. {test.reason}"
    remedy = f"It needs about {needed} more runs." if needed else "Raise method.sampler.steps."
    return f"The posterior is unverified. {test.reason} {remedy}"
