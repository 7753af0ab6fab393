"""Compare the optimisers with their peers: python -m tests.benchmarks.optimisers --directory DIR

Each search is stored in DIR as it ends, so the benchmark resumes. `optuna` needs PyTorch, and
`botorch` that package. Set OMP_NUM_THREADS=1, or idle threads count as CPU time.
"""

import argparse
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.files import read_json, write_json
from galcal.methods.design import design_points
from galcal.methods.emulator.storage import load_emulator, read_member, save_member
from galcal.methods.emulator.training import train_member
from galcal.methods.optimise.validation import best_so_far, optimise
from galcal.methods.runs import Evaluations
from galcal.methods.settings import SMALLEST_ROUND, EmulatorSettings, Method
from galcal.problem.objective import Objective
from galcal.problem.space import Space
from tests.benchmarks.toy_models import TOY_PROBLEMS
from tests.benchmarks.trust_models import MODELS

RUNS, EARLY, BATCH, BOTORCH_DESIGN = 165, 40, 8, 8
STAND_IN_RUNS = {"halpha": 3000, "smg": 600}
STAND_IN = EmulatorSettings(recipe="residual", members=5)
PROBLEMS = ["halpha", "smg", "empirical", "feedback", "haloes", "halpha-real", "smg-real"]
PEERS = ["ei", "cma", "optuna", "botorch"]


@dataclass
class Recorder:
    """A problem that notes each objective, and the CPU time spent in its model."""

    space: Space
    objective: Objective
    model: Callable[[Array], Evaluations]
    scores: list[float] = field(default_factory=list)
    seconds: float = 0.0

    def evaluate(self, unit: Array) -> Evaluations:
        start = time.process_time()
        data = self.model(unit)
        self.scores += [np.inf] * len(data.failed) + self.objective(data.log_y).tolist()
        self.seconds += time.process_time() - start
        return data

    def score(self, point: Array) -> float:
        self.evaluate(np.array([point]))
        return self.scores[-1]


def exactly(unit: Array, log_y: Array) -> Evaluations:
    return Evaluations(unit, log_y, np.zeros_like(log_y), failed=unit[:0])


@cache
def load_problem(name: str, directory: Path) -> tuple[Space, Objective, Callable]:
    """A toy, the built-in model (`NAME-real`), or networks that stand in for it."""
    if name in TOY_PROBLEMS:
        toy = TOY_PROBLEMS[name]
        return toy.space, toy.objective, toy.evaluate
    if name in MODELS:
        model, objective = MODELS[name], MODELS[name].mock(0)[1]
        return model.space, objective, lambda u: exactly(u, np.maximum(model(u), objective.floor))
    from tests.benchmarks.problems import BuiltinProblem

    real = BuiltinProblem(name.removesuffix("-real"), directory)
    if name.endswith("-real"):
        return real.space, real.objective, real.evaluate
    paths = [directory / "optimisers" / name / f"network_{i}.h5" for i in range(STAND_IN.members)]
    for member, path in enumerate(paths):
        if not path.exists():
            design = real.design(STAND_IN_RUNS[name])
            arrays = train_member(
                design, real.space, real.objective, STAND_IN, member=member, seed=0
            )
            save_member(path, arrays | {"ceiling": design.log_y.max(axis=0)})
    emulator, ceiling = load_emulator(paths), read_member(paths[0])["ceiling"]

    def evaluate(unit: Array) -> Evaluations:
        # The networks extrapolate wildly in some corners, which would wreck the peers' models.
        return exactly(unit, np.minimum(emulator.mean(unit), ceiling))

    return real.space, real.objective, evaluate


def run_galcal(optimiser: str, per_round: int, problem: Recorder, runs: int, seed: int) -> None:
    method = Method(kind="optimise", runs=runs, optimiser=optimiser, per_round=per_round)
    optimise(problem.evaluate, method, problem.space, problem.objective, seed=seed)


def run_cma(problem: Recorder, runs: int, seed: int) -> None:
    import cma

    options = {"bounds": [0, 1], "seed": seed + 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.full(len(problem.space), 0.5), 0.25, options)
    while (left := runs - len(problem.scores)) > 0:
        points = strategy.ask()
        scores = [problem.score(point) for point in points[:left]]
        if len(scores) == len(points):
            strategy.tell(points, scores)


def run_optuna(problem: Recorder, runs: int, seed: int) -> None:
    import optuna

    def trial_score(trial: optuna.Trial) -> float:
        return problem.score([trial.suggest_float(name, 0, 1) for name in problem.space.names])

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed)).optimize(trial_score, runs)


def run_botorch(problem: Recorder, runs: int, seed: int) -> None:
    """A Gaussian process for each bin, and log expected improvement of the objective."""
    import torch
    from botorch.acquisition import qLogExpectedImprovement
    from botorch.acquisition.objective import GenericMCObjective
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from botorch.sampling import SobolQMCNormalSampler
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(seed)
    objective, free = problem.objective, len(problem.space)
    observed = torch.tensor(objective.observed)
    weights = torch.tensor(objective.bin_weights * objective.slopes(objective.observed[None])[0])
    merit = GenericMCObjective(lambda y, X=None: -(y - observed).abs() @ weights)
    made = [problem.evaluate(design_points("sobol", free, 0, BOTORCH_DESIGN, seed))]
    while (left := runs - len(problem.scores)) > 0:
        unit = torch.tensor(np.vstack([data.unit for data in made]))
        log_y = torch.tensor(np.vstack([data.log_y for data in made]))
        model = SingleTaskGP(unit, log_y)
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        sampler = SobolQMCNormalSampler(torch.Size([128]))
        gain = qLogExpectedImprovement(model, merit(log_y).max(), sampler, merit)
        bounds = torch.tensor([[0.0] * free, [1.0] * free], dtype=unit.dtype)
        count = min(left, SMALLEST_ROUND)
        points, _ = optimize_acqf(gain, bounds, count, 4, 256, {"maxiter": 100})
        made.append(problem.evaluate(points.numpy()))


OPTIMISERS = {
    "composite": partial(run_galcal, "composite", SMALLEST_ROUND),
    "composite-1": partial(run_galcal, "composite", 1),
    "composite-8": partial(run_galcal, "composite", BATCH),
    "ei": partial(run_galcal, "ei", 1),
    "ei-8": partial(run_galcal, "ei", BATCH),
    "cma": run_cma,
    "optuna": run_optuna,
    "botorch": run_botorch,
}


def search(directory: Path, name: str, optimiser: str, runs: int, seed: int) -> tuple[Array, float]:
    """The best objective so far after each run, and the CPU seconds spent choosing points."""
    path = directory / "optimisers" / name / f"{optimiser}_{runs}_{seed}.json"
    if not path.exists():
        # A short search first, so that imports are not timed.
        warm_up(optimiser)
        problem = Recorder(*load_problem(name, directory))
        start = time.process_time()
        OPTIMISERS[optimiser](problem, runs, seed)
        seconds = time.process_time() - start - problem.seconds
        scores = [score if np.isfinite(score) else None for score in problem.scores]
        write_json(path, {"scores": scores, "seconds": seconds})
    stored = read_json(path)
    scores = np.array([np.inf if score is None else score for score in stored["scores"]])
    return best_so_far(scores, runs), stored["seconds"]


@cache
def warm_up(optimiser: str) -> None:
    OPTIMISERS[optimiser](Recorder(*load_problem("feedback", Path())), 27, 0)


def spread(values: Array, digits: int) -> str:
    low, middle, high = np.quantile(values, [0, 0.5, 1], method="nearest")
    return f"{middle:.{digits}f} ({low:.{digits}f}-{high:.{digits}f})".replace("inf", "never")


def table(results: dict[str, list[tuple[Array, float]]]) -> str:
    """Medians and ranges over seeds. The goal is the best peer's median at the last run."""
    curves = {name: np.array([curve for curve, _ in found]) for name, found in results.items()}
    goal = min((np.median(curves[name][:, -1]) for name in PEERS if name in curves), default=0)
    rows = [
        f"| Optimiser | At {EARLY} runs | At the end | Runs to {goal:.4f} | CPU s choosing |",
        "|---|---|---|---|---|",
    ]
    for name, curve in curves.items():
        needed = np.where(curve[:, -1] <= goal, 1 + (curve <= goal).argmax(axis=1), np.inf)
        cells = [
            spread(curve[:, :EARLY][:, -1], 4),
            spread(curve[:, -1], 4),
            spread(needed, 0),
            spread(np.array([seconds for _, seconds in results[name]]), 1),
        ]
        rows.append(f"| `{name}` | {' | '.join(cells)} |")
    return "\n".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=PROBLEMS[:-1])
    parser.add_argument("--optimisers", nargs="+", choices=OPTIMISERS, default=list(OPTIMISERS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--runs", type=int, default=RUNS)
    args = parser.parse_args()
    for name in args.problems:
        results: dict[str, list[tuple[Array, float]]] = {key: [] for key in args.optimisers}
        for seed, optimiser in itertools.product(range(args.seeds), args.optimisers):
            results[optimiser].append(search(args.directory, name, optimiser, args.runs, seed))
        print(f"\n{name}: {args.seeds} seeds of {args.runs} runs\n\n{table(results)}", flush=True)


if __name__ == "__main__":
    main()
