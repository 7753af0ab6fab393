"""The strategy that `method.kind` names."""

from galcal import plugins
from galcal.methods.settings import Method
from galcal.methods.strategies.base import Abilities, Strategy
from galcal.methods.strategies.scored import Scored
from galcal.problem.problem import Problem

_OWN = {
    "emulate": "galcal.methods.strategies.emulation:Emulation",
    "optimise": "galcal.methods.strategies.optimiser:Optimiser",
}


def strategy_class(kind: object) -> type[Strategy]:
    found: type[Strategy] = plugins.load("strategies", kind, _OWN)
    return found


def create_strategy(problem: Problem, method: Method, seed: int, model: Abilities) -> Strategy:
    strategy = strategy_class(method.kind)(problem, method, seed, model)
    return Scored(strategy) if model.replicates and method.fresh_seeds() else strategy
