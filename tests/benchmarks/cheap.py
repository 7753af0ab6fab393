"""What a cheap version of the model saves, side by side with the same search without it.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.cheap --directory DIR

Run it again to resume. The cheap model costs a tenth. `rough` has altered physics and 0.05 dex of
noise in each bin; `useless` is the full model with its parameters shuffled.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np

from galcal.files import read_json, write_json
from galcal.methods.loop import search
from galcal.methods.settings import Method
from galcal.methods.strategies.base import Abilities
from galcal.methods.strategies.kinds import create_strategy
from galcal.methods.verdict import assess
from galcal.problem.problem import Problem
from tests.benchmarks.trust import distance, exact_posterior
from tests.benchmarks.trust_models import MODELS

COST, NOISE = 0.1, 0.05
KINDS = ("none", "rough", "useless")


def runner(model, kind, seed):
    rng = np.random.default_rng([seed, 1])

    def cheap_model(unit):
        if kind == "useless":
            return model(1 - np.roll(unit, 3, axis=1))
        log_y = np.hstack([y for _, y in model.curves(unit, altered=True).values()])
        return log_y + NOISE * rng.normal(size=log_y.shape)

    def evaluate(proposal):
        cheap = np.array(proposal.column("cheap"))[:, None]
        log_y = np.where(cheap, cheap_model(proposal.unit), model(proposal.unit))
        return log_y, np.zeros_like(log_y)

    return evaluate


def study(directory, name, method, kind, runs, seed):
    model, method = MODELS[name], Method(kind=method, runs=runs)
    _, objective = model.mock(seed)
    problem = Problem(model.space, objective, method.likelihood)
    abilities = Abilities(cheap_cost=None if kind == "none" else COST)
    start = time.process_time()
    found = search(create_strategy(problem, method, seed, abilities), runner(model, kind, seed))
    made = found.runs
    result = {
        "full runs": int(made.usual.sum()),
        "cheap runs": int(made.cheap.sum()),
        "best objective": float(objective(made.log_y[made.best(objective)])),
    }
    if found.strategy.uses_posterior:
        verdict = assess(problem, method, made, found.seen, found.posterior, seed)
        result["own CPU s"] = time.process_time() - start
        path = directory / f"{name}-{seed}-true.npz"
        exact, _ = exact_posterior(model, objective, method.likelihood, 3, path)
        result["distance"] = distance(found.posterior.chains.draws, exact)
        result["verified"] = verdict.posterior == "verified"
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=["haloes"], choices=MODELS)
    parser.add_argument("--method", default="emulate", choices=["emulate", "optimise"])
    parser.add_argument("--cheap", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--runs", nargs="+", type=int, default=[50, 100, 200])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    for name, runs, kind in itertools.product(options.models, options.runs, options.cheap):
        results = []
        for seed in range(options.seeds):
            path = options.directory / f"cheap_{name}_{options.method}_{kind}_{runs}_{seed}.json"
            if not path.exists():
                write_json(path, study(options.directory, name, options.method, kind, runs, seed))
            results.append(read_json(path))
        cells = (f"{key} {', '.join(f'{r[key]:.3g}' for r in results)}" for key in results[0])
        print(f"{name}, budget {runs}, {kind}: {'; '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
