"""Composite Bayesian optimisation: model every bin, and choose points through the objective."""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from galcal.emulator.gp_kernel import warp
from galcal.emulator.gp_training import KernelFit, TrainingSet, condition
from galcal.optimise.acquisition import CompositeImprovement
from galcal.optimise.feasibility import Feasibility
from galcal.statistics.evaluations import Evaluations, Proposal
from galcal.statistics.objective import Objective
from galcal.study.space import Space

C = dict(
    most=120,
    steps=6,
    r0=0.3,
    rmax=0.5,
    rmin=0.03,
    grow=1.3,
    shrink=0.88,
    starts=4,
    iters=25,
    orank=0,
    tops=3,
)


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
    seen = state.get("runs", len(scores))
    radius = state.get("radius", C["r0"])
    if seen < len(scores):
        gained = scores[seen:].min() < 0.99 * scores[:seen].min()
        radius *= C["grow"] if gained else C["shrink"] ** np.sqrt(len(scores) - seen)
        radius = min(radius, C["rmax"])
        if radius < C["rmin"]:
            radius = C["rmax"]
    kept = np.argsort(scores, kind="stable")[: C["most"]]
    runs = Evaluations(data.unit[kept], data.log_y[kept], data.noise[kept], data.failed)
    training = TrainingSet.from_runs(runs, space, objective)
    fit = KernelFit(training, C["orank"])
    if "deviates" in state:
        deviates = np.array(state["deviates"])
        steps = round(C["steps"] * np.sqrt(count) * max(1, 60 / len(scores)))
    else:
        deviates, steps = 0.1 * rng.normal(size=fit.shape), 30
    deviates = fit.improve(deviates, condition(fit.kernels(deviates), training).latent, steps)
    model = condition(fit.kernels(deviates), training)
    acquisition = CompositeImprovement(model, training, objective, scores[kept], rng)
    bends = np.exp(np.log(model.kernels.bends).mean(axis=0))
    points = np.empty((0, len(space)))

    def unwarp(w):
        return np.clip(np.expm1((w + 0.5) * np.log1p(bends)) / bends, 0, 1)

    for _ in range(count):
        which = np.zeros(C["starts"], dtype=int)
        which[2:] = rng.integers(min(len(kept), C["tops"]), size=C["starts"] - 2)
        centres = warp(runs.unit[which], bends)
        low, high = np.maximum(centres - radius, -0.5), np.minimum(centres + radius, 0.5)
        starts = np.clip(
            centres
            + radius
            * np.geomspace(0.05, 0.6, len(which))[:, None]
            * rng.normal(size=centres.shape),
            low,
            high,
        )

        def loss(flat):
            unit = unwarp(flat.reshape(starts.shape) / 10)
            value, gradient = acquisition(unit)
            return -value.sum(), -(
                gradient * (1 + bends * unit) * np.log1p(bends) / bends
            ).ravel() / 10

        found = minimize(
            loss,
            starts.ravel() * 10,
            jac=True,
            method="L-BFGS-B",
            bounds=np.c_[low.ravel(), high.ravel()] * 10,
            options={"maxiter": C["iters"], "maxfun": 2 * C["iters"]},
        ).x
        candidates = unwarp(np.vstack([found.reshape(starts.shape) / 10, starts]))
        chosen = feasibility.choose(candidates, acquisition(candidates)[0], points, rng)
        points = np.vstack([points, chosen])
        if len(points) < count:
            acquisition.believe(chosen)
    return Proposal(
        points, state={"runs": len(scores), "radius": radius, "deviates": deviates.tolist()}
    )
