"""The full model or its cheap version, as a study uses it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from galcal.campaign.plan import FrozenModel, Plan
from galcal.errors import located
from galcal.models.base import Simulator
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import Binned, Interpolated, imported_measure, measure_of
from galcal.problem.statistics.tables import CURVES, TABLES, Table, tables_from
from galcal.store.progress import Needs

SURVEY_TABLES = frozenset({"halpha_nii", "halpha_nii_by_halo"})


@dataclass(frozen=True)
class Level:
    plan: Plan
    frozen: FrozenModel
    simulator: Simulator

    @property
    def gives_curves(self) -> bool:
        return self.frozen.distances is None

    @cached_property
    def histograms(self) -> dict[str, Table]:
        """All that a run fills: galcal's own, and those that the study defines."""
        return TABLES | {
            name: table for each in self._data for name, table in each.tables().items()
        }

    @cached_property
    def tables(self) -> frozenset[str]:
        """What the fit needs from every run."""
        return self._tables_for(self.plan.observations.values())

    @cached_property
    def follow_up_tables(self) -> frozenset[str]:
        """What comparisons and forecasts need from the chosen models, as far as it exists."""
        wanted = self._tables_for(self.plan.comparisons.values())
        if self.plan.study.surveys:
            wanted |= SURVEY_TABLES
        return self.tables | (wanted & tables_from(self.simulator.columns(), self.histograms))

    def subvolumes(self, replicate: int) -> list[int]:
        usual = self.simulator.subvolumes
        return [number + replicate * len(usual) for number in usual]

    def needs(self, replicate: int = 0, *, follow_up: bool = False) -> Needs:
        tables = self.follow_up_tables if follow_up else self.tables
        subvolumes, simulator = frozenset(self.subvolumes(replicate)), self.simulator
        return Needs(subvolumes, simulator.min_subvolumes, tables, simulator.time_limit)

    @cached_property
    def measures(self) -> Mapping[str, Binned | Interpolated]:
        measures = {}
        for name, data in self.plan.observations.items():
            with located(f"datasets.{data.entry}"):
                measures[name] = self.measure(data, self.plan.study.snapshots)
        return measures

    def measure(self, data: Observation, snapshots: list[float]) -> Binned | Interpolated:
        if not self.simulator.reads_redshift:
            return self.undated_measure(data)
        measure = measure_of(data, snapshots, self.frozen.distances)
        return measure if isinstance(measure, Binned) else measure.beside(self._data, dated=True)

    def undated_measure(self, data: Observation) -> Interpolated:
        """For curves that are told apart by name alone, as imported ones are."""
        return imported_measure(data).beside(self._data, dated=False)

    @property
    def _data(self) -> list[Observation]:
        return [*self.plan.observations.values(), *self.plan.comparisons.values()]

    def _tables_for(self, observations: Iterable[Observation]) -> frozenset[str]:
        if self.gives_curves:
            return frozenset({CURVES})
        return frozenset(name for data in observations for name in data.tables())
