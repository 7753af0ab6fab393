"""What a cheap version of the model saves, side by side with the same search without it.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.cheap --directory DIR

It prints the tables of docs/savings.md, from every study in DIR. Run it again to resume.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import polars as pl

from galcal.files import read_json, write_json
from galcal.methods.loop import search
from galcal.methods.strategies.base import Abilities
from galcal.methods.strategies.kinds import create_strategy
from galcal.methods.verdict import assess
from tests.benchmarks.cheap_cases import COST, case_of
from tests.benchmarks.trust import distance

LADDERS = {
    "halpha": {"none": [120, 240, 480], "rough": [60, 120, 240], "altered": [120]},
    "empirical": {"none": [50, 100, 200], "rough": [25, 50, 100]},
    "haloes": {"none": [50, 100, 200], "rough": [25, 50, 100], "useless": [100]},
}
"""The budgets, in full runs, at which each cheap version of each model is tried."""


def metered_search(case, method, kind, seed):
    """The search, its cost and best objective after each round, and the model's CPU seconds."""
    problem, evaluate = case.problem(seed), case.runner(kind, seed)
    abilities, costs, rounds = Abilities(cheap_cost=None if kind == "none" else COST), [], []

    def timed(proposal):
        start = time.process_time()
        log_y, noise, cost = evaluate(proposal)
        costs.append((cost, time.process_time() - start))
        return log_y, noise

    def watch(found):
        rounds.append([sum(cost for cost, _ in costs), best_objective(found.runs, problem)])

    found = search(create_strategy(problem, method, seed, abilities), timed, watch=watch)
    return found, rounds, sum(seconds for _, seconds in costs)


def study(case, kind, runs, seed, path):
    """Its tolerance is zero, so that each budget is spent."""
    method = case.method.model_copy(update={"runs": runs, "tolerance": 0})
    start = time.process_time()
    found, rounds, in_model = metered_search(case, method, kind, seed)
    verdict = assess(case.problem(seed), method, found.runs, found.seen, found.posterior, seed)
    full = found.runs.take(found.runs.usual)
    arrays = {"unit": full.unit, "log_y": full.log_y, "noise": full.noise}
    np.savez(path.with_suffix(".npz"), draws=found.posterior.chains.draws, **arrays)
    result = {
        "kind": kind,
        "budget": runs,
        "seed": seed,
        "full": len(full),
        "cheap": int(found.runs.cheap.sum()),
        "cost": rounds[-1][0],
        "own": time.process_time() - start - in_model,
        "estimated": verdict.distance,
        "verified": verdict.posterior == "verified",
        "rounds": rounds,
    }
    write_json(path, result)


def best_objective(runs, problem):
    return float(problem.objective(runs.log_y[runs.best(problem.objective)]))


def report(case, folder):
    def judged(path):
        result = read_json(path)
        draws = np.load(path.with_suffix(".npz"))["draws"]
        return result | {"distance": distance(draws, case.exact(result["seed"], folder))}

    def listed(name, digits):
        return pl.col(name).round(digits).cast(str).str.join(", ")

    studies = pl.DataFrame([judged(path) for path in sorted(folder.glob("study_*.json"))])
    table = (
        studies.group_by("kind", "budget")
        .agg(
            pl.col("full", "cheap", "cost", "own").mean().round().cast(int),
            listed("distance", 3).alias("distances"),
            pl.col("distance", "estimated").mean().round(3),
            pl.col("verified").sum(),
        )
        .sort("kind", "budget")
    )
    plain = table.filter(kind="none")
    slope, level = np.polyfit(np.log(plain["distance"]), np.log(plain["cost"]), 1)
    equal = np.exp(level) * pl.col("distance") ** slope
    table = table.with_columns((pl.col("cost") / equal).round(2).alias("share of plain cost"))
    with pl.Config(tbl_formatting="MARKDOWN", tbl_cols=-1, tbl_rows=-1, tbl_width_chars=200):
        print(table)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=list(LADDERS))
    parser.add_argument("--cheap", nargs="+", help="by default, each that the model has")
    parser.add_argument("--runs", nargs="+", type=int, help="by default, its ladder")
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2])
    parser.add_argument("--no-table", action="store_true", help="leave it to another process")
    options = parser.parse_args()
    for name in options.models:
        case, folder = case_of(name, options.directory), options.directory / "cheap" / name
        folder.mkdir(parents=True, exist_ok=True)
        for seed, kind in itertools.product(options.seeds, options.cheap or LADDERS[name]):
            for runs in options.runs or LADDERS[name][kind]:
                if not (path := folder / f"study_{kind}_{runs}_{seed}.json").exists():
                    study(case, kind, runs, seed, path)
        if not options.no_table:
            report(case, folder)


if __name__ == "__main__":
    main()
