"""The measurements behind emulation.py. Each is stored, so an interrupted benchmark resumes."""

import time
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import numpy as np

from galcal.files import read_json, write_json
from galcal.methods.density import Density
from galcal.methods.emulator.learning import holdout_error
from galcal.methods.emulator.storage import load_emulator, read_member, save_member
from galcal.methods.emulator.training import take, train_member
from galcal.methods.loop import search
from galcal.methods.posterior import Posterior
from galcal.methods.runs import Proposal, Runs
from galcal.methods.sampling.chains import Chains, diagnostics, join_chains, load_chains
from galcal.methods.sampling.sample import sample
from galcal.methods.settings import EmulatorSettings, LikelihoodSettings, Method, SamplerSettings
from galcal.methods.strategies.emulation import Emulation
from galcal.problem.problem import Problem
from tests.methods.sampling.targets import light_mode_share, two_modes

TRAINING, HOLDOUT, FRESH = 2900, 100, 50
PAPER = Method(
    runs=3100,
    waves=False,
    confirm=100,
    sampler=SamplerSettings(kind="metropolis", jobs=1),
    likelihood=LikelihoodSettings(emulator_error=False),
)
WAVES = Method(runs=400)
BASELINE_SAMPLER_EVALUATIONS = 500_000


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def stored(measure):
    @wraps(measure)
    def remembered(self, *arguments):
        path = self.path(measure.__name__, *arguments).with_suffix(".json")
        if not path.exists():
            write_json(path, measure(self, *arguments))
            print(f"measured {path}", flush=True)
        return read_json(path)

    return remembered


def sample_all_jobs(log_like, dimensions, settings, seed):
    jobs = range(settings.jobs)
    return join_chains([sample(log_like, dimensions, settings, job=j, seed=seed) for j in jobs])


def as_runs(unit, log_y):
    none = Runs.empty(unit.shape[1], log_y.shape[1])
    return none.extended(Proposal(unit, "design"), log_y, 0 * log_y)


@dataclass
class Stages:
    """`problem` has a space, an objective and `evaluate`; `make_design(n)` gives its hypercube."""

    problem: Any
    make_design: Any
    directory: Path

    def path(self, *words):
        return self.directory / "-".join(map(str, words))

    @cached_property
    def design(self):
        return self.make_design(TRAINING + HOLDOUT)

    @property
    def holdout(self):
        return take(self.design, np.arange(-HOLDOUT, 0))

    @property
    def training(self):
        return take(self.design, np.arange(len(self.design.unit) - HOLDOUT))

    def train(self, data, settings, member, seed):
        space, objective = self.problem.space, self.problem.objective
        return train_member(data, space, objective, settings, member=member, seed=seed)

    def ensemble(self, recipe, members):
        for member in range(members):
            self.network(recipe, member)
        return load_emulator([self.path(recipe, f"{member}.h5") for member in range(members)])

    def coverage(self, emulator, runs):
        """Bins that are empty in both the run and the prediction would flatter it."""
        mean, sigma = emulator.predict(runs.unit)
        counted = np.maximum(mean, runs.log_y) > self.problem.objective.floor
        scores = (np.abs(mean - runs.log_y) / sigma)[counted]
        return [float(np.mean(scores < limit)) for limit in (1, 1.96)]

    @stored
    def network(self, recipe, member):
        import tensorflow  # noqa: F401 - its import is left out of both recipes' times

        arrays, seconds = timed(
            self.train, self.training, EmulatorSettings(recipe=recipe), member, 0
        )
        save_member(self.path(recipe, f"{member}.h5"), arrays)
        return {"seconds": seconds, "epochs": len(arrays["loss"])}

    @stored
    def accuracy(self, recipe, members):
        emulator = self.ensemble(recipe, members)
        filled = self.holdout.log_y > self.problem.objective.floor
        errors = np.abs(emulator.mean(self.holdout.unit) - self.holdout.log_y)
        return {
            "error": float(errors.mean()),
            "error_in_filled_bins": float(errors[filled].mean()),
            "coverage": self.coverage(emulator, self.holdout),
            "seconds": sum(self.network(recipe, member)["seconds"] for member in range(members)),
        }

    @stored
    def roughness(self):
        """The model's own noise: how far a run lies from the mean of two close neighbours."""
        centre = self.holdout.unit[:30].clip(0.02, 0.98)
        step = np.random.default_rng(0).choice([-0.01, 0.01], centre.shape)
        low, middle, high = (self.problem.evaluate(centre + k * step).log_y for k in (-1, 0, 1))
        return {"error": float(np.abs(middle - (low + high) / 2).mean() / np.sqrt(1.5))}

    @stored
    def paper_sampling(self, members):
        seen = as_runs(self.training.unit, self.training.log_y)
        log_like = Density(self.strategy(PAPER).problem, seen, self.ensemble("madar", members))
        chains, seconds = timed(
            sample_all_jobs, log_like, len(self.problem.space), PAPER.sampler, 0
        )
        chains.save(self.path("paper", members, "chains.h5"))
        return {"seconds": seconds, "r_hat": float(diagnostics(chains).r_hat.max())}

    @stored
    def paper_fit(self, members):
        self.paper_sampling(members)
        objective, emulator = self.problem.objective, self.ensemble("madar", members)
        chains = load_chains([self.path("paper", members, "chains.h5")])
        seen = as_runs(self.training.unit, self.training.log_y)
        last = self.strategy(PAPER).ask(seen, 100, {}, Posterior(emulator, chains))
        actual = objective(self.problem.evaluate(last.unit).log_y)
        np.save(self.path("paper", members, "points.npy"), np.vstack([self.design.unit, last.unit]))
        return {
            "best": float(actual.min()),
            "median": float(np.median(actual)),
            "emulated_median": float(np.median(objective(emulator.mean(last.unit)))),
        }

    @stored
    def keras_loop(self, members):
        """One Keras call per network per step, extrapolated from 300 steps."""
        from galcal.methods.emulator.madar import build_madar

        self.ensemble("madar", members)
        models = []
        for member in range(members):
            arrays = read_member(self.path("madar", f"{member}.h5"))
            models.append(build_madar(len(self.problem.space), len(arrays["floor"])))
            names = [f"{kind}_{i}" for i in range(7) for kind in ("weights", "bias")]
            models[-1].set_weights([arrays[name] for name in names])

        def loop(points):
            for point in points:
                self.problem.objective(np.mean([model(point[None]) for model in models], axis=0))

        loop(self.design.unit[:5])
        step = timed(loop, self.design.unit[:300])[1] / 300
        return {"step": step, "seconds": step * PAPER.sampler.chains * PAPER.sampler.steps}

    @stored
    def waves(self, seed):
        """A whole study."""
        objective, rounds = self.problem.objective, []

        def evaluate(proposal):
            made = self.problem.evaluate(proposal.unit)
            return made.log_y, made.noise

        def watch(found):
            best = float(objective(found.runs.log_y).min())
            rounds.append({"runs": len(found.runs), "best": best, "note": found.note})
            print(rounds[-1], flush=True)

        found = search(self.strategy(WAVES, seed), evaluate, watch=watch)
        seen = found.runs.take(found.seen).evaluations()
        save_member(self.path("waves", seed, "0.h5"), self.train(seen, WAVES.emulator, 0, seed))
        np.savez(self.path("waves", seed, "seen.npz"), unit=seen.unit, log_y=seen.log_y)
        found.posterior.chains.save(self.path("waves", seed, "chains.h5"))
        return {"rounds": rounds}

    def wave_emulator(self, seed):
        self.waves(seed)
        return load_emulator([self.path("waves", seed, "0.h5")])

    def strategy(self, method, seed=0):
        problem = Problem(self.problem.space, self.problem.objective, method.likelihood)
        return Emulation(problem, method, seed)

    @stored
    def posterior_accuracy(self, seed, members):
        emulator = self.wave_emulator(seed)
        draws = load_chains([self.path("waves", seed, "chains.h5")]).draws
        fresh = self.problem.evaluate(np.random.default_rng(seed).permutation(draws)[:FRESH])
        return {
            "error": holdout_error(emulator, fresh),
            "coverage": self.coverage(emulator, fresh),
            "paper_error": holdout_error(self.ensemble("madar", members), fresh),
        }

    @stored
    def efficiency(self, kind):
        """The worst parameter's effective samples, on the first seed's final posterior."""
        dimensions = len(self.problem.space)
        emulator, seen = self.wave_emulator(0), np.load(self.path("waves", 0, "seen.npz"))
        log_like = Density(self.strategy(WAVES).problem, as_runs(**seen), emulator)
        chains, seconds = timed(run_sampler, kind, log_like, dimensions)
        found = diagnostics(chains)
        return {"rate": float(found.ess.min() / seconds), "r_hat": float(found.r_hat.max())}

    @stored
    def mode_weight(self, kind):
        return {"share": light_mode_share(run_sampler(kind, two_modes, 8).draws)}


def run_sampler(kind, log_like, dimensions):
    if kind == "emcee":
        return run_emcee(log_like, dimensions)
    settings = SamplerSettings()
    if kind == "metropolis":
        steps = BASELINE_SAMPLER_EVALUATIONS // 50
        settings = SamplerSettings(kind=kind, jobs=1, chains=50, steps=steps)
    return sample_all_jobs(log_like, dimensions, settings, 1)


def run_emcee(log_like, dimensions, walkers=100):
    """Default moves from uniform starts, with the first half discarded as for Metropolis."""
    import emcee

    def log_posterior(unit):
        inside = (np.abs(unit - 0.5) < 0.5).all(axis=1)
        values = np.full(len(unit), -np.inf)
        if inside.any():
            values[inside] = log_like(unit[inside])
        return values

    sampler = emcee.EnsembleSampler(walkers, dimensions, log_posterior, vectorize=True)
    start = emcee.State(np.random.default_rng(1).random((walkers, dimensions)))
    start.random_state = np.random.RandomState(1).get_state()
    steps = BASELINE_SAMPLER_EVALUATIONS // walkers
    sampler.run_mcmc(start, steps)
    unit = sampler.get_chain(discard=steps // 2, thin=5).swapaxes(0, 1)
    values = sampler.get_log_prob(discard=steps // 2, thin=5).T
    return Chains(unit, values, unit[:, -1], values[:, -1])
