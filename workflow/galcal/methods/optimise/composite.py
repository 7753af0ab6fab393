"""Composite Bayesian optimisation: model every bin, and choose points through the objective."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import warp
from galcal.methods.emulator.gp_likelihood import KernelFit
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import condition
from galcal.methods.emulator.gp_views import START, STYLES
from galcal.methods.optimise import trust_region
from galcal.methods.optimise.acquisition import CompositeImprovement
from galcal.methods.optimise.feasibility import Feasibility
from galcal.methods.runs import Evaluations, Proposal
from galcal.problem.objective import Objective
from galcal.problem.space import Space

REFIT_GROWTH = 1.04
"""The kernels are refined whenever the runs have grown by this factor."""
FIRST_STEPS, REFIT_STEPS, MOST_REFIT_FACTOR = 30, 20, 3
"""Of the kernels' fit. A refit starts from the last, and takes REFIT_STEPS times the root of the
number of new runs, up to MOST_REFIT_FACTOR times."""
KEPT, SHAKE = 0.7, 0.2
"""A refit starts from this share of the last deviates, plus this much noise. Kernels that only
ever crept on would keep what the first few runs seemed to show, and stall some searches."""
FEWEST_LATEST, LATEST_PER_PARAMETER = 14, 2
"""The latest runs that are modelled, beside twice as many of the best: in all, several for each
slope, and few enough for a round to take a fraction of a second."""
EVENNESS = 0.3
"""Sums of absolute errors have false minima that give up a few bins, such as a cut-off. So in a
slow search every other point weighs each bin by the best run's miss, plus this share of the sum."""
SPACING = 0.1
"""The least distance between the points of a batch, as a fraction of the radius."""
MOST_BELIEVED = 200
"""Pending points that are conditioned on. Later ones differ by their random starts alone."""


def propose_by_composite(
    space: Space,
    objective: Objective,
    data: Evaluations,
    feasibility: Feasibility,
    count: int,
    rng: np.random.Generator,
    state: dict[str, Any],
) -> Proposal:
    scores = objective(data.log_y)
    kept = modelled_runs(scores, len(space))
    sample = Sample.of(data, space, objective)
    training = STYLES[0].training_set(sample, np.isnan(objective.scale)).take(kept)
    fit = KernelFit(training, min(STYLES[0].directions, len(space) - 1))
    finished = len(scores) - state.get("finished", 0)
    if np.shape(state.get("deviates", ())) == fit.shape:
        deviates, fitted_at = np.array(state["deviates"]), state["fitted_at"]
        failed = len(data.failed) - state["failed"]
        radius = trust_region.next_radius(state["radius"], scores, finished, failed)
        scouting = trust_region.scouting_share(scores, len(space))
    else:
        deviates = fit.improve(START * rng.normal(size=fit.shape), training.latent, FIRST_STEPS)
        fitted_at, radius, scouting = 0, trust_region.FIRST_RADIUS, 0.0
    model = condition(fit.kernels(deviates), training)
    if len(scores) >= REFIT_GROWTH * fitted_at:
        steps = round(REFIT_STEPS * min(np.sqrt(max(finished, 1)), MOST_REFIT_FACTOR))
        start = KEPT * deviates + SHAKE * rng.normal(size=fit.shape)
        deviates, fitted_at = fit.improve(start, model.latent, steps), len(scores)
        model = condition(fit.kernels(deviates), training)
    acquisition = CompositeImprovement(model, training, objective, scores[kept], rng)

    def merit(unit: Array) -> tuple[Array, Array]:
        gain, gradient = acquisition(unit)
        chance, slope = feasibility.log_chance_and_gradient(unit)
        return gain + chance, gradient + slope

    bends = np.exp(np.log(model.kernels.bends).mean(axis=0))
    misses = acquisition.misses
    tilted = objective.bin_weights * (misses[scores[kept].argmin()] + EVENNESS * scores.min())
    points = np.empty((0, len(space)))
    for number in range(len(scores), len(scores) + count):
        mending = number % 2 and trust_region.has_slowed(scores)
        acquisition.bin_weights = tilted if mending else objective.bin_weights
        order = np.argsort(misses @ acquisition.bin_weights, kind="stable")
        ranked = warp(training.unit[order], bends)
        if rng.random() < scouting:
            centres, reach = trust_region.other_basins(ranked, rng), trust_region.FIRST_RADIUS
        else:
            centres, reach = trust_region.best_runs(ranked, rng), radius
        candidates = trust_region.climb(merit, centres, reach, bends, rng)
        # Once the model is sure of the optimum, a whole batch would else be spent on it.
        gaps = cdist(warp(candidates, bends), warp(points, bends), "chebyshev")
        apart = gaps.min(axis=1, initial=1) > SPACING * reach
        gains = np.where(apart, acquisition(candidates)[0], np.nan)
        chosen = feasibility.choose(candidates, gains, points, rng)
        points = np.vstack([points, chosen])
        if len(points) < min(count, MOST_BELIEVED):
            acquisition.believe(chosen)
    state = {
        "finished": len(scores),
        "failed": len(data.failed),
        "radius": radius,
        "fitted_at": fitted_at,
        "deviates": deviates.tolist(),
    }
    return Proposal(points, state=state)


def handed_on(state: dict[str, Any], data: Evaluations) -> dict[str, Any]:
    """The state of a search on a similar model, to start one on `data` with the same kernels."""
    fresh = {"finished": len(data.unit), "failed": len(data.failed), "fitted_at": 0}
    return state | fresh | {"radius": trust_region.FIRST_RADIUS} if "deviates" in state else {}


def modelled_runs(scores: Array, dimensions: int) -> Array:
    """Indices of the best runs, and of the latest others, whose lessons would else be repeated."""
    third = FEWEST_LATEST + LATEST_PER_PARAMETER * dimensions
    best = np.argsort(scores, kind="stable")[: 2 * third]
    return np.union1d(best, np.setdiff1d(np.arange(len(scores)), best)[-third:])
