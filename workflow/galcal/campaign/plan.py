"""A study frozen with its data, so that no later edit can reach a queued job."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from galcal.campaign.study import Cheap, Study
from galcal.errors import InputError, located
from galcal.files import digest, file_digest
from galcal.home import PACKAGE
from galcal.models.base import Simulator
from galcal.problem.cosmology import Distances
from galcal.problem.data.observations import Observation, load_observations
from galcal.problem.survey import survey_counts
from galcal.settings import Settings
from galcal.store.store import Store

# Each stage's results are named by its code and that of the stages before it.
STAGE_CODE = {
    "gather": ["problem/statistics/*.py", "campaign/gathering.py", "campaign/table.py"],
    "train": ["problem/*.py", "methods/emulator/*.py"],
    "sample": ["methods/sampling/*.py", "methods/*.py"],
    "analyse": ["report/*.py", "report/analysis/*.py", "methods/*/*.py", "models/galform/*.py"],
    "figures": ["report/*/*.*"],
}


class FrozenModel(Settings):
    identity: dict[str, Any]
    version: str
    """The hash in the addresses of its runs: see store/versions.py."""
    distances: Distances | None
    """None if it gives finished curves."""
    replicates: int


class Plan(Settings):
    source: str
    study: Study
    cheap: Cheap | None
    models: list[FrozenModel]
    """The full model, then its cheap version if it has one."""
    observations: dict[str, Observation]
    comparisons: dict[str, Observation]
    fiducial: dict[str, float]
    """The simulator's standard values under the study's overrides."""
    fixed: dict[str, dict[str, int | float]]
    """By variant, every parameter that it does not vary."""
    imports: dict[str, str]
    """A hash of each set of imported runs."""
    code: dict[str, str]


def freeze(
    study: Study, cheap: Cheap | None, simulators: list[Simulator], source: Path, store: Store
) -> Plan:
    simulator = simulators[0]
    observations, comparisons = (
        _observations(study, block, simulator) for block in ("datasets", "comparisons")
    )
    for name in study.imports:
        if not store.import_path(name).is_file():
            raise InputError(f"imports: no '{name}' in {store.root}. Run `galcal import` first.")
    plan = Plan(
        source=str(source),
        study=_with_snapshots(study, simulator, observations, comparisons),
        cheap=cheap,
        models=[_frozen(each) for each in simulators],
        observations=observations,
        comparisons=comparisons,
        fiducial=simulator.fiducial(study.overrides),
        fixed={variant: _fixed(study, variant, simulator) for variant in study.variant_names()},
        imports={name: file_digest(store.import_path(name)) for name in sorted(study.imports)},
        code=_code_versions(),
    )
    return Plan.model_validate(plan.model_dump(mode="json"))  # Exactly what jobs will read.


def _frozen(simulator: Simulator) -> FrozenModel:
    identity = simulator.identity()
    return FrozenModel(
        identity=identity,
        version=digest(identity),
        distances=simulator.cosmology.distances if simulator.columns() else None,
        replicates=simulator.replicates,
    )


def _observations(study: Study, block: str, simulator: Simulator) -> dict[str, Observation]:
    """Fitted data are sorted, so that the order of keys in the file changes nothing."""
    found: dict[str, Observation] = {}
    entries, curves = list(getattr(study, block).items()), not simulator.columns()
    for name, dataset in sorted(entries) if block == "datasets" else entries:
        with located(f"{block}.{name}"):
            h = None if curves else simulator.cosmology.h
            slices = load_observations(name, dataset, study.statistics, curves=curves, h=h)
            for taken in slices.keys() & found.keys():
                raise InputError(f"another data set is also called '{taken}'.")
        found |= slices
    return found


def _with_snapshots(
    study: Study,
    simulator: Simulator,
    observations: Mapping[str, Observation],
    comparisons: Mapping[str, Observation],
) -> Study:
    """A study that lists no snapshots is run at those that its data and surveys need."""

    def needed(data: list[Observation]) -> set[float]:
        wanted = [z for each in data for z in each.needed_redshifts()]
        return {*map(simulator.nearest_snapshot, wanted)} if simulator.reads_redshift else {0.0}

    for lower, upper in pairwise(study.snapshots):
        if upper - lower < 1e-4:
            raise InputError(f"snapshots: {upper:g} is listed twice.")
    if study.snapshots:
        return study
    snapshots = needed(list(observations.values()))
    surveys = [survey_counts(survey, [survey.flux_limit]) for survey in study.surveys.values()]
    further = study.forecast_snapshots or needed([*comparisons.values(), *surveys]) - snapshots
    chosen = {"snapshots": sorted(snapshots), "forecast_snapshots": sorted(further)}
    return study.model_copy(update=chosen)


def _fixed(study: Study, variant: str, simulator: Simulator) -> dict[str, int | float]:
    parameters, own = study.parameters_of(variant), study.variant(variant).overrides
    standard = {k: v for k, v in simulator.fiducial(study.overrides).items() if k not in own}
    standard |= {
        k: v for k, v in simulator.fiducial(study.overrides_of(variant)).items() if k in own
    }
    standard = {name: value for name, value in standard.items() if name not in parameters}
    return standard | {name: p.value for name, p in parameters.items() if p.fixed}


def _code_versions() -> dict[str, str]:
    versions, earlier = {}, ""
    for stage, patterns in STAGE_CODE.items():
        paths = [path for pattern in patterns for path in sorted(PACKAGE.glob(pattern))]
        hashes = [file_digest(path) for path in paths if path.suffix != ".pyc"]
        versions[stage] = earlier = digest([earlier, hashes])
    return versions
