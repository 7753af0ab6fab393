"""Composite Bayesian optimisation: model every bin, and choose points through the objective."""

from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.emulator.gp_kernel import warp
from galcal.emulator.gp_likelihood import KernelFit
from galcal.emulator.gp_training import TrainingSet, condition
from galcal.optimise.acquisition import CompositeImprovement
from galcal.optimise.feasibility import Feasibility
from galcal.optimise.trust_region import C, climb, next_radius, runs_without_gain, scouting_centres
from galcal.statistics.evaluations import Evaluations, Proposal
from galcal.statistics.objective import Objective
from galcal.study.space import Space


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
    radius = next_radius(state, scores, len(data.failed))
    kept = modelled_runs(data.unit, scores)
    runs = Evaluations(data.unit[kept], data.log_y[kept], data.noise[kept], data.failed)
    training = TrainingSet.from_runs(runs, space, objective)
    fit = KernelFit(training, C["orank"])
    if "deviates" in state:
        deviates, fitted_at = np.array(state["deviates"]), state["fitted_at"]
    else:
        deviates, fitted_at = fit.improve(0.1 * rng.normal(size=fit.shape), training.latent, 20), 0
    model = condition(fit.kernels(deviates), training)
    if len(scores) >= C["refit"] * fitted_at:
        deviates, fitted_at = fit.improve(deviates, model.latent, C["steps"]), len(scores)
        model = condition(fit.kernels(deviates), training)
    acquisition = CompositeImprovement(model, training, objective, scores[kept], rng)

    def merit(unit: Array) -> tuple[Array, Array]:
        gain, gradient = acquisition(unit)
        chance, slope = feasibility.log_chance_and_gradient(unit)
        return gain + chance, gradient + slope

    bends = np.exp(np.log(model.kernels.bends).mean(axis=0))
    ranked = runs.unit[np.argsort(scores[kept], kind="stable")]
    scouting = C["scout"] * min(
        1, max(C["always"], runs_without_gain(scores) / len(space) - C["wait"])
    )
    points = np.empty((0, len(space)))
    for _ in range(count):
        if len(points):
            acquisition.believe(points[-1])
        if rng.random() < scouting:
            centres, reach = ranked[scouting_centres(warp(ranked, bends), rng)], C["reach"]
        else:
            centres, reach = (
                ranked[[0, 0, *rng.integers(min(len(ranked), C["tops"]), size=C["starts"] - 2)]],
                radius,
            )
        candidates = climb(merit, centres, reach, bends, rng)
        chosen = feasibility.choose(candidates, acquisition(candidates)[0], points, rng)
        points = np.vstack([points, chosen])
    state = {
        "finished": len(scores),
        "failed": len(data.failed),
        "radius": radius,
        "fitted_at": fitted_at,
        "deviates": deviates.tolist(),
    }
    return Proposal(points, state=state)


def modelled_runs(unit: Array, scores: Array) -> Array:
    """Indices of the best runs and of the latest, whose lessons would otherwise be repeated."""
    most = 40 + C["most"] * unit.shape[1]
    best = np.argsort(scores, kind="stable")[: 2 * most // 3]
    others = np.setdiff1d(np.arange(len(scores)), best)
    return np.union1d(best, others[-(most // 3) :])
