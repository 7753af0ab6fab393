"""Composite Bayesian optimisation: model every bin, and choose points through the objective."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import warp
from galcal.methods.emulator.gp_likelihood import KernelFit
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import TrainingSet, condition
from galcal.methods.optimise import trust_region
from galcal.methods.optimise.acquisition import CompositeImprovement
from galcal.methods.optimise.feasibility import Feasibility
from galcal.methods.runs import Evaluations, Proposal
from galcal.problem.objective import Objective
from galcal.problem.space import Space

COMPRESSION = 0.5
"""In dex. Tighter than the emulator's, since only runs near the observations matter here."""
REFIT_GROWTH = 1.04
"""The kernels are refined whenever the runs have grown by this factor."""
FIRST_STEPS, REFIT_STEPS, MOST_REFIT_FACTOR = 20, 8, 3
"""Of the kernels' fit. A refit starts from the last, and takes REFIT_STEPS times the root of the
number of new runs, up to MOST_REFIT_FACTOR times."""
START = 0.1
"""The spread of the first deviates: the few first runs hardly move them from the prior."""
FEWEST_LATEST, LATEST_PER_PARAMETER = 14, 2
"""The latest runs that are modelled, beside twice as many of the best: in all, several for each
slope, and few enough for a round to take a fraction of a second."""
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
    training = TrainingSet.of(sample, sample.reference, COMPRESSION).take(kept)
    fit = KernelFit(training)
    finished = len(scores) - state.get("finished", 0)
    if "deviates" in state:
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
        deviates, fitted_at = fit.improve(deviates, model.latent, steps), len(scores)
        model = condition(fit.kernels(deviates), training)
    acquisition = CompositeImprovement(model, training, objective, scores[kept], rng)

    def merit(unit: Array) -> tuple[Array, Array]:
        gain, gradient = acquisition(unit)
        chance, slope = feasibility.log_chance_and_gradient(unit)
        return gain + chance, gradient + slope

    bends = np.exp(np.log(model.kernels.bends).mean(axis=0))
    ranked = warp(training.unit[np.argsort(scores[kept], kind="stable")], bends)
    points = np.empty((0, len(space)))
    for _ in range(count):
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
