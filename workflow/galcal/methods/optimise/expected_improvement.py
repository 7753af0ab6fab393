"""The optimiser of Elliott et al.: one Gaussian process of the objective, on scikit-optimize."""

import warnings

import numpy as np
from scipy.optimize import minimize
from sklearn.base import clone
from skopt.acquisition import gaussian_acquisition_1D, gaussian_ei
from skopt.learning import GaussianProcessRegressor
from skopt.learning.gaussian_process.kernels import ConstantKernel, Matern

from galcal.arrays import Array
from galcal.methods.optimise.feasibility import Feasibility
from galcal.methods.optimise.trust_region import SIGNIFICANT_GAIN, runs_without_gain
from galcal.methods.runs import Evaluations, Proposal
from galcal.problem.objective import Objective

FEWEST_RUNS = 150
PATIENCE = 25
MOST_RUNS = 400
"""The Gaussian process sees this many of the best runs."""
CANDIDATES = 5000
POLISHED = 3
"""Candidates drawn, and then polished, both in the whole cube and near the best run."""
MARGIN = 0.03
"""scikit-optimize's xi, as a fraction of the best objective so that it suits any scale."""


def propose_by_ei(
    objective: Objective,
    data: Evaluations,
    feasibility: Feasibility,
    count: int,
    rng: np.random.Generator,
) -> Proposal:
    scores = objective(data.log_y)
    points = np.empty((0, data.unit.shape[1]))
    if has_stalled(scores):
        note = f"The last {PATIENCE} runs gained less than {SIGNIFICANT_GAIN:.0%}."
        return Proposal(points, note=note)
    kept = np.argsort(scores, kind="stable")[:MOST_RUNS]
    unit, values = data.unit[kept], scores[kept]
    lengths = Matern(np.ones(unit.shape[1]), length_scale_bounds=(0.01, 100), nu=2.5)
    model = GaussianProcessRegressor(
        ConstantKernel(1.0, (0.01, 1000)) * lengths,
        normalize_y=True,
        noise="gaussian",
        n_restarts_optimizer=2,
        random_state=rng.integers(2**31),
    )
    with warnings.catch_warnings():
        # An irrelevant parameter's length scale belongs on its bound, which scikit-learn reports.
        warnings.simplefilter("ignore")
        model.fit(unit, values)
        for _ in range(count):
            belief = tell_lie(model, np.vstack([unit, points]), values) if len(points) else model
            candidates, gains = search(belief, unit[0], values[0], rng)
            chosen = feasibility.choose(candidates, np.log(np.maximum(gains, 1e-300)), points, rng)
            points = np.vstack([points, chosen])
    return Proposal(points)


def has_stalled(scores: Array) -> bool:
    """The paper's stopping rule, for objectives in the order they were run."""
    return len(scores) >= FEWEST_RUNS and runs_without_gain(scores) >= PATIENCE


def tell_lie(
    model: GaussianProcessRegressor, unit: Array, values: Array
) -> GaussianProcessRegressor:
    """The constant liar: points past the end of `values` are taken to equal the best."""
    lies = np.full(len(unit) - len(values), values.min())
    noise = model.noise_ + model.alpha
    liar = GaussianProcessRegressor(
        clone(model.kernel_), alpha=noise, optimizer=None, normalize_y=True
    )
    return liar.fit(unit, np.concatenate([values, lies]))


def search(
    model: GaussianProcessRegressor, best_point: Array, best: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Candidates and their expected improvements: random, near the best run, and polished."""
    shape, margin = (CANDIDATES, len(best_point)), MARGIN * best
    steps = rng.normal(size=shape) * np.geomspace(0.003, 0.3, CANDIDATES)[:, None]
    pools = [rng.random(shape), np.clip(best_point + steps, 0, 1)]
    gains = [gaussian_ei(pool, model, best, xi=margin) for pool in pools]
    starts = [pool[np.argsort(-gain)[:POLISHED]] for pool, gain in zip(pools, gains, strict=True)]
    polished = np.array(
        [
            minimize(
                gaussian_acquisition_1D,
                start,
                args=(model, best, "EI", {"xi": margin}),
                jac=True,
                method="L-BFGS-B",
                bounds=[(0, 1)] * len(start),
                options={"maxiter": 20},
            ).x
            for start in np.vstack(starts)
        ]
    )
    gains.append(gaussian_ei(polished, model, best, xi=margin))
    return np.vstack([*pools, polished]), np.concatenate(gains)
