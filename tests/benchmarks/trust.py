"""Do intervals, evidence and verdicts survive a comparison with the exact posterior?

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.trust --directory DIR

It prints the table of docs/emulation.md, from every study in DIR. Run it again to resume.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from galcal.files import write_json
from galcal.methods.loop import search
from galcal.methods.sampling.chains import join_chains
from galcal.methods.sampling.sample import sample
from galcal.methods.settings import Method, SamplerSettings
from galcal.methods.strategies.base import Abilities
from galcal.methods.strategies.kinds import create_strategy
from galcal.methods.verdict import assess
from galcal.problem.likelihood import Likelihood, LikelihoodSettings
from galcal.problem.problem import Problem
from tests.benchmarks.trust_models import MODELS

NOISE = 0.06
"""In dex: one offset for each data set, drawn anew for each run, or once for each seed."""
CASES = {
    "smooth": {},
    "noisy": {"noise": NOISE},
    "frozen": {"frozen": NOISE},
    "altered": {"noise": NOISE, "altered": True},
    "short": {"noise": NOISE, "short": True},
}
FEWEST_RUNS, MORE_RUNS = 32, 3
"""A `short` study has these runs, and so many more for each mock before it. They give posteriors
on both sides of what may be called verified."""
BINS = 20
"""Of equal exact probability, in which marginals are compared."""


def runner(model, objective, seed, noise=0.0, frozen=0.0):
    rng, sizes = np.random.default_rng([seed, 1]), [len(t.x) for t in objective.targets]

    def evaluate(proposal):
        offsets = noise * rng.normal(size=(len(proposal.unit), len(sizes)))
        for row, replicate in enumerate(proposal.column("replicate")):
            offsets[row] += frozen * np.random.default_rng([seed, 2, replicate]).normal(
                size=len(sizes)
            )
        log_y = model(proposal.unit) + np.repeat(offsets, sizes, axis=1)
        return log_y, np.zeros_like(log_y)

    return evaluate


def exact_posterior(model, space, objective, settings, jobs, path):
    """Draws and the log evidence, from the noiseless model itself."""
    if not path.exists():
        likelihood, sampler = Likelihood(objective, settings), SamplerSettings(jobs=jobs)
        jobs = (
            sample(lambda unit: likelihood(model(unit)), len(space), sampler, job=job, seed=99)
            for job in range(sampler.jobs)
        )
        chains = join_chains(list(jobs))
        np.savez(path, draws=chains.draws, log_z=chains.log_z.mean())
    with np.load(path) as file:
        return file["draws"], float(file["log_z"])


def distance(draws, exact):
    edges = np.quantile(exact, np.arange(1, BINS) / BINS, axis=0)
    cells = (draws[:, None] > edges).sum(axis=1)
    shares = np.array([np.bincount(column, minlength=BINS) for column in cells.T]) / len(draws)
    return float(np.abs(shares - 1 / BINS).sum(axis=1).mean() / 2)


def divergence(draws, exact):
    """KL(exact || emulated), between the normal densities with their means and covariances."""
    precision, shift = np.linalg.inv(np.cov(draws.T)), draws.mean(axis=0) - exact.mean(axis=0)
    ratio = precision @ np.cov(exact.T)
    return (
        float(ratio.trace() - len(shift) + shift @ precision @ shift - np.linalg.slogdet(ratio)[1])
        / 2
    )


def coverage(draws, truth):
    """The shares of the parameters whose 68% and 95% intervals hold the truth."""
    ranks = np.abs((draws < truth).mean(axis=0) - 0.5)
    return float((ranks < 0.34).mean()), float((ranks < 0.475).mean())


def width(draws, other):
    ours, theirs = (np.diff(np.quantile(d, [0.16, 0.84], axis=0), axis=0) for d in (draws, other))
    return float(np.mean(ours / theirs))


def study(directory, name, seed, short=False, altered=False, noise=0.0, frozen=0.0):
    """With `altered` physics no posterior is exact, so only the truth is compared."""
    model, method = MODELS[name], Method(runs=FEWEST_RUNS + MORE_RUNS * seed if short else 200)
    truth, objective = model.mock(seed, altered)
    problem = Problem(model.space, objective, method.likelihood)
    strategy = create_strategy(problem, method, seed, Abilities(replicates=3 if frozen else 0))
    start = time.process_time()
    found = search(strategy, runner(model, objective, seed, noise, frozen))
    verdict = assess(problem, method, found.runs, found.seen, found.posterior, seed)
    draws = found.posterior.chains.draws
    result = {
        "runs": len(found.runs),
        "seconds": time.process_time() - start,
        "estimated": verdict.distance,
        "verified": verdict.posterior == "verified",
        "good": verdict.fit == "good",
        "reason": verdict.reason,
    }
    result["in_68"], result["in_95"] = coverage(draws, truth)
    if altered:
        return result

    def posterior(settings, jobs):
        path = directory / f"{name}-{seed}-{settings.kind}.npz"
        return exact_posterior(model, model.space, objective, settings, jobs, path)

    exact, log_z = posterior(method.likelihood, 3)
    plain, _ = posterior(LikelihoodSettings(kind="gaussian", discrepancy=0), 1)
    return result | {
        "distance": distance(draws, exact),
        "kl": divergence(draws, exact),
        "log_z_miss": abs(verdict.evidence.log_z - log_z),
        "log_z_error": verdict.evidence.error,
        "width": width(draws, exact),
        "plain_width": width(draws, plain),
    }


COLUMNS = {
    "Runs": ("runs", np.median, ".0f"),
    "Distance": ("distance", np.median, ".3f"),
    "Its estimate": ("estimated", np.median, ".3f"),
    "KL": ("kl", np.median, ".2f"),
    "Miss in log Z": ("log_z_miss", np.mean, ".2f"),
    "Its stated error": ("log_z_error", np.mean, ".2f"),
    "In 68%": ("in_68", np.mean, ".0%"),
    "In 95%": ("in_95", np.mean, ".0%"),
    "Width / exact": ("width", np.mean, ".2f"),
    "Width / errors alone": ("plain_width", np.mean, ".2f"),
    "Verified": ("verified", np.mean, ".0%"),
    "Good fit": ("good", np.mean, ".0%"),
    "CPU s": ("seconds", np.median, ".0f"),
}


def report(directory, names):
    results = {
        case: [
            json.loads(p.read_text()) for n in names for p in directory.glob(f"{case}_{n}_*.json")
        ]
        for case in CASES
    }
    results = {case: found for case, found in results.items() if found}
    print(f"| | {' | '.join(results)} |\n{'|---' * (len(results) + 1)}|")
    print(f"| Studies | {' | '.join(str(len(found)) for found in results.values())} |")
    for title, (key, average, spec) in COLUMNS.items():
        cells = (
            format(average([r[key] for r in found]), spec) if key in found[0] else ""
            for found in results.values()
        )
        print(f"| {title} | {' | '.join(cells)} |")
    # The exact posterior has none of the uncertainty that a few seeds must leave.
    judged = [r for case, found in results.items() for r in found if case != "frozen"]
    judged = [r for r in judged if "distance" in r]
    for title, low, high in [
        ("within 0.1", 0, 0.1),
        ("0.1 to 0.2", 0.1, 0.2),
        ("beyond 0.2", 0.2, 1),
    ]:
        said = [r["verified"] for r in judged if low < r["distance"] <= high]
        print(f"Verified, of posteriors {title}: {sum(said)} of {len(said)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=["haloes", "history"], choices=MODELS)
    parser.add_argument("--cases", nargs="+", default=list(CASES), choices=CASES)
    parser.add_argument("--mocks", type=int, default=10, help="for each model and case")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    for seed in range(options.mocks):
        for name in options.models:
            for case in options.cases:
                path = options.directory / f"{case}_{name}_{seed}.json"
                if not path.exists():
                    write_json(path, study(options.directory, name, seed, **CASES[case]))
    report(options.directory, options.models)


if __name__ == "__main__":
    main()
