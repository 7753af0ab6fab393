"""Models with cheap versions, and the posteriors by which cheap.py judges their studies.

A runner gives log10 y, its shot noise and the cost of a round.
"""

from dataclasses import replace

import numpy as np

from galcal.methods.emulator.storage import assemble
from galcal.methods.posterior import sample, train
from galcal.methods.runs import Proposal, Runs
from galcal.methods.sampling.chains import join_chains
from galcal.methods.settings import EmulatorSettings, Method
from galcal.problem.problem import Problem
from tests.benchmarks.toy_models import TOY_PROBLEMS
from tests.benchmarks.trust import exact_posterior
from tests.benchmarks.trust_models import MODELS

COST, NOISE = 0.1, 0.015
"""Of a cheap run, in full ones; and of each bin of a full analytic run, in dex."""
THINNING, REFERENCE_JOBS = round(1 / COST), 3


class Analytic:
    """Cost is in full runs. `rough` has altered physics and the noise of a tenth of the volume;
    `useless` is the full model with its parameters shuffled."""

    method = Method()

    def __init__(self, name):
        self.model = MODELS[name]

    def problem(self, seed):
        return Problem(self.model.space, self.model.mock(seed)[1], self.method.likelihood)

    def runner(self, kind, seed):
        rng, model = np.random.default_rng([seed, 1]), self.model

        def cheap_model(unit):
            if kind == "useless":
                return model(1 - np.roll(unit, 3, axis=1))
            return np.hstack([y for _, y in model.curves(unit, altered=True).values()])

        def evaluate(proposal):
            cheap = np.array(proposal.column("cheap"))[:, None]
            log_y = np.where(cheap, cheap_model(proposal.unit), model(proposal.unit))
            cost = np.where(cheap, COST, 1)
            log_y += NOISE / np.sqrt(cost) * rng.normal(size=log_y.shape)
            return log_y, np.zeros_like(log_y), cost.sum()

        return evaluate

    def exact(self, seed, folder):
        problem, path = self.problem(seed), folder / f"exact_{seed}.npz"
        given = self.model, problem.space, problem.objective, problem.likelihood
        return exact_posterior(*given, REFERENCE_JOBS, path)[0]


class Toy:
    """Cost is in full runs. `rough` has a tenth of the haloes, so its noise is frozen."""

    method = Method()

    def __init__(self, name):
        self.toy = TOY_PROBLEMS[name]

    def problem(self, _seed):
        return Problem(self.toy.space, self.toy.objective, self.method.likelihood)

    def runner(self, _kind, _seed):
        def evaluate(proposal):
            cheap = np.array(proposal.column("cheap"))[:, None]
            full, rough = (self.toy.evaluate(proposal.unit, thinning=n) for n in (1, THINNING))
            log_y, noise = np.where(cheap, [rough.log_y, rough.noise], [full.log_y, full.noise])
            return log_y, noise, np.where(cheap, COST, 1).sum()

        return evaluate

    def exact(self, _seed, folder):
        given = self.toy.objective, self.method.likelihood, 2, folder / "exact.npz"
        return exact_posterior(lambda unit: self.toy.evaluate(unit).log_y, self.toy.space, *given)[
            0
        ]


class Builtin:
    """Cost is the model's CPU seconds. `rough` is its `low` resolution, and `altered` that with
    other physics. Only one set of trees is used, so that all studies have the same posterior."""

    def __init__(self, name, directory):
        from tests.benchmarks.problems import BuiltinProblem

        self.usual = BuiltinProblem(name, directory)
        self.altered = BuiltinProblem(name, directory, altered=True)
        self.method = self.usual.setup.study.method

    def problem(self, _seed):
        return self.usual.problem

    def runner(self, kind, _seed):
        model = self.altered if kind == "altered" else self.usual

        def evaluate(proposal):
            before = model.seconds
            return *model.answer(proposal), model.seconds - before

        return evaluate

    def exact(self, _seed, folder):
        """The nearest to it: from networks trained on a large design and all studies' full runs."""
        if not (path := folder / "exact.npy").exists():
            problem = self.usual.problem
            runs = Runs.empty(len(problem.space), len(problem.objective.observed))
            studies = map(np.load, sorted(folder.glob("study_*.npz")))
            for made in [vars(self.usual.design()), *studies]:
                runs = runs.extended(Proposal(made["unit"]), made["log_y"], made["noise"])
            runs = runs.take(np.unique(runs.unit, axis=0, return_index=True)[1])
            likelihood = problem.likelihood.model_copy(update={"emulator_error": False})
            method = Method(emulator=EmulatorSettings(recipe="residual"))
            given = replace(problem, likelihood=likelihood), method, runs
            emulator = assemble([train(*given, i, 0) for i in range(method.emulator.members)])
            jobs = [sample(*given, emulator, job, 99) for job in range(REFERENCE_JOBS)]
            np.save(path, join_chains(jobs).draws)
        return np.load(path)


def case_of(name, directory):
    if name in TOY_PROBLEMS:
        return Toy(name)
    return Analytic(name) if name in MODELS else Builtin(name, directory)
