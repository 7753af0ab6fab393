"""The CPU time of a large wave, and galcal's sampler beside nautilus on one emulated posterior.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.trust_costs wave sampler

`sampler` needs nautilus-sampler on the path.
"""

import sys
import time

import numpy as np
from scipy.special import expit

from galcal.methods.density import Density
from galcal.methods.loop import Search, search
from galcal.methods.posterior import sample
from galcal.methods.runs import Proposal, Runs
from galcal.methods.sampling.chains import diagnostics, join_chains
from galcal.methods.settings import Method
from galcal.methods.strategies.emulation import Emulation
from galcal.methods.verdict import assess
from galcal.problem.nuisance import Nuisance
from galcal.problem.objective import Objective, Target
from galcal.problem.problem import Problem
from galcal.problem.space import Space
from tests.benchmarks.toy_models import TOY_PROBLEMS
from tests.benchmarks.trust import distance


def timed(title, function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    print(f"{title}: {time.process_time() - start:.1f} CPU s", flush=True)
    return result


def wave():
    """25 parameters, 5 nuisance parameters and 200 bins, with 300 runs made, most near the fit."""
    rng, x = np.random.default_rng(0), np.linspace(-1, 1, 25)
    mixing = rng.normal(size=(25, 8, 4)) * (rng.random((25, 8, 4)) < 0.3)

    def model(unit):
        a, b, c, d = np.einsum("np,pkc->cnk", unit - 0.5, mixing)[..., None]
        curves = 0.5 * a + (0.3 * b - 1) * x - np.exp(2 * (x - 1) + 0.5 * c) + expit(4 * x + d)
        return curves.reshape(len(unit), -1)

    truth, offset = rng.uniform(0.3, 0.7, (1, 25)), {"normal": [0, 0.05]}
    nuisances = [Nuisance(x_offset=offset, x_scatter=[0, 0.2]), Nuisance(x_offset=offset)]
    nuisances += [Nuisance(y_offset=offset)] * 2 + [None] * 4
    observed = (model(truth) + 0.05 * rng.normal(size=200)).reshape(8, 25)
    targets = tuple(
        Target(f"set{i}", x, y, y - 3, np.full(25, 0.05), nuisance=nuisances[i])
        for i, y in enumerate(observed)
    )
    method = Method(runs=400, tolerance=0)
    space = Space(tuple(f"p{i}" for i in range(25)), np.zeros(25), np.ones(25), np.zeros(25, bool))
    strategy = Emulation(Problem(space, Objective(targets, 8), method.likelihood), method, 0)
    unit = np.vstack([rng.random((130, 25)), (truth + rng.normal(0, 0.1, (170, 25))).clip(0, 1)])
    runs = Runs.empty(25, 200).extended(Proposal(unit), model(unit), np.zeros((300, 200)))
    found = Search(strategy, runs)
    rough = timed("Train, and sample roughly", found.fit, rough=True)
    timed("Propose", strategy.ask, runs, 100, {}, rough)
    given = strategy.problem, method, runs, rough.emulator
    chains = timed("One of the two jobs of the final chains", sample, *given, 0, 0)
    print(f"R-hat {diagnostics(chains).r_hat.max():.3f}")


def sampler():
    """On the `feedback` model (13 parameters) after a default study of 150 runs."""
    from nautilus import Sampler

    toy, method = TOY_PROBLEMS["feedback"], Method(runs=150)
    problem = Problem(toy.space, toy.objective, method.likelihood)

    def evaluate(proposal):
        made = toy.evaluate(proposal.unit)
        return made.log_y, made.noise

    found = timed("The study", search, Emulation(problem, method, 0), evaluate)
    print(assess(problem, method, found.runs, found.seen, found.posterior, 0).text)
    seen, emulator = found.runs.take(found.seen), found.posterior.emulator
    jobs = (sample(problem, method, seen, emulator, job, 1) for job in range(2))
    ours = join_chains(timed("galcal, both jobs", list, jobs))
    effective = diagnostics(ours).ess.min()
    error = ours.log_z.std(ddof=1) / np.sqrt(len(ours.log_z))
    print(f"{effective:.0f} effective draws, log Z = {ours.log_z.mean():.2f} +- {error:.2f}")
    other = found.posterior.chains
    apart = distance(other.draws, ours.draws)
    print(f"Another seed: log Z = {other.log_z.mean():.2f}, distance {apart:.3f}")
    density = Density(problem, seen, emulator)
    rival = Sampler(
        lambda unit: unit, density, len(toy.space), n_live=1000, vectorized=True, seed=0
    )
    timed("nautilus", rival.run, n_eff=effective, discard_exploration=True)
    points, log_weights, _ = rival.posterior()
    draws = np.random.default_rng(0).choice(points, 50_000, p=np.exp(log_weights))
    apart = distance(draws, ours.draws)
    print(f"{rival.n_eff:.0f} effective draws, log Z = {rival.log_z:.2f}, distance {apart:.3f}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"wave": wave, "sampler": sampler}[name]()
