"""A straight line fitted to six points, whose posterior is known in closed form."""

import numpy as np

from galcal.methods.loop import search
from galcal.methods.settings import Method
from galcal.methods.strategies.base import Abilities
from galcal.methods.strategies.kinds import create_strategy
from galcal.methods.verdict import assess
from galcal.problem.objective import Objective, Target
from galcal.problem.parameter import Parameter
from galcal.problem.problem import Problem
from galcal.problem.space import Space

X = np.linspace(-1, 1, 6)
SIGMA = 0.1
OBSERVED = 0.2 + 0.5 * X + SIGMA * np.array([0.5, -1, 0.3, 1, -0.6, -0.2])
GAUSSIAN = {"kind": "gaussian", "discrepancy": 0}


def strategy(parameters=None, target=None, replicates=0, **method):
    parameters = {"level": [-1, 1], "slope": [-1, 2]} | (parameters or {})
    space = Space.of({name: Parameter.model_validate(p) for name, p in parameters.items()})
    given = {"observed": OBSERVED, "floor": OBSERVED - 9, "sigma": np.full(6, SIGMA)}
    objective = Objective((Target("line", X, **(given | (target or {}))),), 1)
    method = Method(**({"runs": 40, "likelihood": GAUSSIAN, "sampler": {"jobs": 1}} | method))
    problem = Problem(space, objective, method.likelihood)
    return create_strategy(problem, method, 0, Abilities(replicates))


def run(chosen, offset=lambda level, slope, replicate: 0, **resume):
    """`offset` is added to the line; NaN makes the run fail."""

    def evaluate(proposal):
        points = chosen.problem.space.from_unit(proposal.unit)
        rows = zip(*points.T, proposal.column("replicate"), strict=True)
        log_y = np.array([a + b * X + offset(a, b, replicate) for a, b, replicate in rows])
        log_y = log_y.round(9)  # as a text file would
        return log_y, np.zeros_like(log_y)

    return search(chosen, evaluate, **resume)


def verdict(found):
    chosen = found.strategy
    return assess(chosen.problem, chosen.method, found.runs, found.seen, found.posterior, 0)


def values(found):
    return found.strategy.problem.space.from_unit(found.posterior.chains.draws)
