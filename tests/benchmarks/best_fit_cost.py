"""The model's cost up to the best fit that the 3,100 runs of Madar et al.'s method confirm.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 TF_NUM_INTEROP_THREADS=1 \\
        python -m tests.benchmarks.best_fit_cost --directory DIR

It shares DIR with emulation.py and cheap.py, and counts the waves that the second has stored.
"""

import argparse
from pathlib import Path

import numpy as np

from galcal.files import read_json, write_json
from galcal.methods.runs import Proposal
from galcal.methods.settings import Method
from tests.benchmarks.cheap import metered_search
from tests.benchmarks.cheap_cases import case_of
from tests.benchmarks.emulation import stages_for

MEMBERS, SEEDS = 5, range(3)
OPTIMISE = Method(kind="optimise", runs=150)


def optimisation(case, kind, seed, folder):
    if not (path := folder / f"optimise_{kind}_{OPTIMISE.runs}_{seed}.json").exists():
        write_json(path, {"rounds": metered_search(case, OPTIMISE, kind, seed)[1]})
    return path


def report(name, directory):
    case, stages = case_of(name, directory), stages_for(name, directory)
    goal, folder = stages.paper_fit(MEMBERS)["best"], directory / "cheap" / name
    points = np.load(stages.path("paper", MEMBERS, "points.npy"))
    *_, paper = case.runner("none", 0)(Proposal(points))
    print(f"\n{name}: the paper's method confirms {goal:.4f} at a cost of {paper:.0f}\n")
    print("| Search | Best objective | The paper's cost over its cost to that fit |\n|---|---|---|")
    searches = {}
    for kind in ("none", "rough"):
        searches[f"optimise, {kind}"] = [optimisation(case, kind, seed, folder) for seed in SEEDS]
    for path in sorted(folder.glob("study_*.json")):
        searches.setdefault("waves, " + " ".join(path.stem.split("_")[1:3]), []).append(path)
    for title, paths in searches.items():
        rounds = [read_json(path)["rounds"] for path in paths]
        costs = [min((c for c, best in each if best <= goal), default=np.inf) for each in rounds]
        bests = ", ".join(f"{each[-1][1]:.4f}" for each in rounds)
        print(f"| {title} | {bests} | {', '.join(f'{paper / cost:.0f}' for cost in costs)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=["halpha", "empirical"])
    options = parser.parse_args()
    for model in options.models:
        report(model, options.directory)
