"""The objects that a plan describes: simulator, measures, spaces and objectives."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from galcal.campaign.plan import Plan, located
from galcal.files import digest
from galcal.models.kinds import create_simulator
from galcal.problem.data.observations import Observation
from galcal.problem.objective import Objective
from galcal.problem.space import Space
from galcal.problem.statistics.observables import Binned, Interpolated, floor_of
from galcal.problem.statistics.quantities import STATISTICS
from galcal.problem.statistics.tables import CURVES
from galcal.problem.targets import build_objective
from galcal.store.names import table_bits
from galcal.store.store import Needs, Store

SURVEY_TABLES = frozenset({"halpha_nii", "halpha_nii_by_halo"})


class Setup:
    def __init__(self, plan: Plan, results: Path) -> None:
        self.plan, self.study, self.results = plan, plan.study, results
        self.store = Store(results)
        self.folder = results / self.study.name
        self.prefix = digest(self.study.name)[:8]
        """The study's folder in the workspace. Job commands hold no text of the user's."""
        self.simulator = create_simulator(self.study.simulator, self.store.cache)
        self.identity = digest(plan.identity)
        self.gives_curves = CURVES in self.simulator.tables()
        self.all_snapshots = sorted({*self.study.snapshots, *self.study.forecast_snapshots})

    @cached_property
    def tables(self) -> frozenset[str]:
        """What the fit needs from every run."""
        return self._tables_for(self.plan.observations)

    @cached_property
    def follow_up_tables(self) -> frozenset[str]:
        """What comparisons and forecasts need from the confirmed models, as far as it exists."""
        wanted = self._tables_for(self.plan.comparisons)
        if self.study.surveys:
            wanted |= SURVEY_TABLES
        return self.tables | (wanted & self.simulator.tables())

    def needs(self, *, follow_up: bool = False) -> Needs:
        simulator = self.simulator
        bits = table_bits(self.follow_up_tables if follow_up else self.tables)
        subvolumes = frozenset(simulator.subvolumes)
        return Needs(subvolumes, simulator.min_subvolumes, bits, simulator.time_limit)

    @cached_property
    def measures(self) -> dict[str, Binned | Interpolated]:
        measures = {}
        for name, data in self.plan.observations.items():
            with located(f"datasets.{name}"):
                measures[name] = self.measure(name, data, self.study.snapshots)
        return measures

    def measure(
        self, name: str, data: Observation, snapshots: list[float]
    ) -> Binned | Interpolated:
        if self.gives_curves:
            return Interpolated(name, data)
        return Binned(data, snapshots, self.simulator.cosmology.distances)

    def space(self, variant: str) -> Space:
        free = {n: p for n, p in self.study.parameters_of(variant).items() if not p.fixed}
        low, high = np.array([p.range for p in free.values()]).reshape(-1, 2).T
        return Space(tuple(free), low, high, np.array([p.log for p in free.values()], dtype=bool))

    def fixed(self, variant: str) -> dict[str, float]:
        """Every parameter that the variant does not vary."""
        parameters = self.study.parameters_of(variant)
        standard = {name: v for name, v in self.plan.fiducial.items() if name not in parameters}
        return standard | {name: p.range[0] for name, p in parameters.items() if p.fixed}

    def fiducial(self) -> dict[str, float] | None:
        """The standard model, if the simulator has a value for all that the study varies."""
        fixed = {name: p.range[0] for name, p in self.study.parameters.items() if p.fixed}
        values = self.plan.fiducial | fixed
        known = self.study.parameters.keys() <= values.keys()
        return values if known and self.plan.fiducial else None

    def objective(self, variant: str, weights: Mapping[str, float] | None = None) -> Objective:
        floors = {}
        for name, measure in self.measures.items():
            one_galaxy = None
            if self.simulator.volume and isinstance(measure, Binned):
                volume = self.simulator.volume * len(self.simulator.subvolumes)
                one_galaxy = measure.one_galaxy(volume)
            floors[name] = floor_of(self.plan.observations[name], one_galaxy)
        weights = weights or self.study.weights_of(variant)
        return build_objective(self.plan.observations, floors, weights, self.study.objective)

    @cached_property
    def data_key(self) -> str:
        """A hash of the fitted data, without their labels."""
        described = {"label", "caveat"}
        return digest(
            {
                n: d.model_dump(exclude=described, exclude_defaults=True)
                for n, d in self.plan.observations.items()
            }
        )

    @property
    def tables_folder(self) -> str:
        """In the workspace. Rows of the tables in it can be used again."""
        return f"{self.prefix}/tables-{digest([self.data_key, self.plan.code['gather']])}"

    def ranges(self, variant: str) -> dict[str, Any]:
        parameters = self.study.parameters_of(variant)
        return {name: [*p.range, p.log] for name, p in parameters.items() if not p.fixed}

    def goal(self, variant: str) -> str:
        """A hash of what the search is after. An edit that changes it may cost new proposals.

        Settings at their defaults are left out, so that a later version can add settings.
        """
        method = self.study.method
        unused = (
            {"optimiser"} if method.kind == "emulate" else {"emulator", "sampler", "likelihood"}
        )
        settings = method.model_dump(
            exclude={"runs", "per_round", "refit"} | unused, exclude_defaults=True
        )
        scoring = [
            self.data_key,
            self.study.weights_of(variant),
            self.study.objective.model_dump(exclude_defaults=True),
        ]
        return digest([scoring, self.ranges(variant), settings, self.plan.imports])

    def _tables_for(self, observations: Mapping[str, Observation]) -> frozenset[str]:
        if self.gives_curves:
            return frozenset({CURVES})
        return frozenset(
            STATISTICS[d.statistic].table for d in observations.values() if d.statistic
        )
