"""The objects that a plan describes: the model, and each variant's problem and strategy."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from galcal.campaign.level import Level
from galcal.campaign.plan import Plan
from galcal.files import digest
from galcal.methods.strategies.base import Abilities, Strategy
from galcal.methods.strategies.kinds import create_strategy
from galcal.models.base import Simulator
from galcal.models.kinds import create_simulator
from galcal.problem.objective import Objective
from galcal.problem.problem import Problem
from galcal.problem.space import Space
from galcal.problem.statistics.observables import Binned, floor_of
from galcal.problem.targets import build_objective
from galcal.store.costs import Costs, read_costs
from galcal.store.store import Store

ASSUMED_CHEAP_COST = 0.1
"""Until both versions of the model have been timed."""


class Setup:
    def __init__(self, plan: Plan, results: Path, simulators: list[Simulator] | None = None):
        self.plan, self.study, self.results = plan, plan.study, results
        self.store = Store(results)
        self.folder = results / self.study.name
        if simulators is None:
            blocks = [self.study.simulator, *([plan.cheap.simulator] if plan.cheap else [])]
            simulators = [create_simulator(block, self.store.cache) for block in blocks]
        self.levels = [Level(plan, *pair) for pair in zip(plan.models, simulators, strict=True)]
        """Indexed by whether a run is cheap."""
        self.full, self.simulator = self.levels[0], simulators[0]
        self.all_snapshots = sorted({*self.study.snapshots, *self.study.forecast_snapshots})
        self._problems: dict[str, Problem] = {}

    def of_version(self, version: str) -> "Setup":
        """The same study, on another version of the model. Its cheap version follows suit."""
        base = digest(self.full.frozen.identity)

        def following(own: str) -> str:
            return version if own == base else own if version == base else digest([own, version])

        models = [
            model.model_copy(update={"version": following(digest(model.identity))})
            for model in self.plan.models
        ]
        simulators = [level.simulator for level in self.levels]
        return Setup(self.plan.model_copy(update={"models": models}), self.results, simulators)

    def problem(self, variant: str) -> Problem:
        if variant not in self._problems:
            space = Space.of(self.study.parameters_of(variant))
            objective = self.objective(self.weights(variant))
            self._problems[variant] = Problem(space, objective, self.study.method.likelihood)
        return self._problems[variant]

    def strategy(self, variant: str, cheap_cost: float | None) -> Strategy:
        model = Abilities(self.full.frozen.replicates, cheap_cost)
        return create_strategy(self.problem(variant), self.study.method, self.study.seed, model)

    def weights(self, variant: str) -> dict[str, float]:
        """By data set. Each redshift slice has the weight of its entry."""
        by_entry = self.study.weights_of(variant)
        return {name: by_entry[data.entry] for name, data in self.plan.observations.items()}

    def objective(self, weights: Mapping[str, float]) -> Objective:
        floors, simulator = {}, self.simulator
        for name, measure in self.full.measures.items():
            one_galaxy = None
            if simulator.volume and isinstance(measure, Binned):
                one_galaxy = measure.one_galaxy(simulator.volume * len(simulator.subvolumes))
            floors[name] = floor_of(self.plan.observations[name], one_galaxy)
        return build_objective(self.plan.observations, floors, weights, self.study.objective)

    def fiducial(self) -> dict[str, float] | None:
        """The standard model, if the simulator has a value for all that the study varies."""
        fixed = {name: p.value for name, p in self.study.parameters.items() if p.fixed}
        whole = {name for name, p in self.study.parameters.items() if p.integer}
        values = {k: round(v) if k in whole else v for k, v in self.plan.fiducial.items()} | fixed
        known = self.study.parameters.keys() <= values.keys()
        return values if known and self.plan.fiducial and self.study.method.runs else None

    def costs(self, cheap: bool = False) -> Costs:
        return read_costs(self.store.root, self.levels[cheap].frozen.version)

    def cheap_cost(self) -> float | None:
        """Of a cheap run in full ones: as stated, or else as measured."""
        if self.plan.cheap is None or self.plan.cheap.cost:
            return self.plan.cheap.cost if self.plan.cheap else None
        full, cheap = (len(level.simulator.subvolumes) for level in self.levels)
        if self.plan.models[0].version == self.plan.models[1].version:
            return cheap / full
        if not (self.costs().runs and self.costs(cheap=True).runs):
            return ASSUMED_CHEAP_COST
        return float(f"{cheap * self.costs(cheap=True).mean / (full * self.costs().mean):.2g}")

    @cached_property
    def data_key(self) -> str:
        """A hash of the fitted data, without their labels."""
        return digest({name: d.fitted_content() for name, d in self.plan.observations.items()})
