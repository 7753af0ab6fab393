"""From runs to a posterior, in the steps that the workflow runs as separate jobs."""

from dataclasses import dataclass

from galcal.arrays import Array
from galcal.methods.emulator.storage import TrainedEmulator
from galcal.methods.runs import Runs
from galcal.methods.sampling.chains import Chains
from galcal.methods.settings import Method
from galcal.problem.problem import Problem


@dataclass(frozen=True)
class Posterior:
    emulator: TrainedEmulator
    chains: Chains


def train(problem: Problem, method: Method, seen: Runs, member: int, seed: int) -> dict[str, Array]:
    """The arrays of one member of the emulator."""
    from galcal.methods.emulator.training import train_member

    space, objective, data = problem.space, problem.objective, seen.evaluations()
    return train_member(data, space, objective, method.emulator, member=member, seed=seed)


def sample(
    problem: Problem,
    method: Method,
    seen: Runs,
    emulator: TrainedEmulator,
    job: int,
    seed: int,
    rough: bool = False,
) -> Chains:
    """One job's share of the chains. `rough` ones cost a third, and serve only to plan a wave:
    see `Strategy.rough_will_do`.
    """
    from galcal.methods.density import Density
    from galcal.methods.sampling import sample as samplers

    density = Density(problem, seen, emulator)
    chains = samplers.sample(
        density, density.dimensions, method.sampler, job=job, seed=seed, rough=rough
    )
    return chains.with_nuisance_from(len(problem.space))
