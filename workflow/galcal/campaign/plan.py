"""A study frozen with its data, so that no later edit can reach a queued job."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from galcal.campaign.study import Study
from galcal.errors import InputError, suggest
from galcal.files import digest, file_digest
from galcal.home import PACKAGE
from galcal.models.kinds import create_simulator
from galcal.problem.data.dataset import Dataset
from galcal.problem.data.observations import Observation, load_observation
from galcal.problem.statistics.quantities import STATISTICS
from galcal.problem.statistics.tables import CURVES
from galcal.settings import Settings
from galcal.store.store import Store

# Each stage's results are named by its code and that of the stages before it.
STAGE_CODE = {
    "gather": ["*.py", "problem/**/*.py", "store/*.py", "campaign/*.py", "jobs/*.py"],
    "train": ["methods/emulator/*.py"],
    "sample": ["methods/sampling/*.py"],
    "analyse": ["report/analysis/*.py", "methods/optimise/*.py", "models/galform/*.py"],
    "figures": ["report/figures/*.*"],
}


class Plan(Settings):
    source: str
    study: Study
    observations: dict[str, Observation]
    comparisons: dict[str, Observation]
    identity: dict[str, Any]
    fiducial: dict[str, float]
    """The simulator's standard values under the study's overrides."""
    imports: dict[str, str]
    """A hash of each set of imported runs."""
    code: dict[str, str]


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put `where` in front of any complaint about the input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from None


def freeze(study: Study, source: Path, store: Store) -> Plan:
    simulator = create_simulator(study.simulator, store.cache)
    curves = CURVES in simulator.tables()
    loaded: dict[str, dict[str, Observation]] = {"datasets": {}, "comparisons": {}}
    for block, observations in loaded.items():
        for name, dataset in sorted(getattr(study, block).items()):
            with located(f"{block}.{name}"):
                observations[name] = load_observation(dataset, _statistic(name, dataset, curves))
    for name in study.imports:
        if not store.import_path(name).is_file():
            raise InputError(f"imports: no '{name}' in {store.root}. Run `galcal import` first.")
    return Plan(
        source=str(source),
        study=study,
        observations=loaded["datasets"],
        comparisons=loaded["comparisons"],
        identity=simulator.identity(),
        fiducial=simulator.fiducial(study.overrides),
        imports={name: file_digest(store.import_path(name)) for name in sorted(study.imports)},
        code=_code_versions(),
    )


def _statistic(name: str, dataset: Dataset, curves: bool) -> str | None:
    statistic = dataset.statistic or name
    if statistic in STATISTICS:
        return statistic
    if curves and dataset.statistic is None:
        return None
    raise InputError(f"statistic: '{statistic}' is unknown. {suggest(statistic, STATISTICS)}")


def _code_versions() -> dict[str, str]:
    versions, earlier = {}, ""
    for stage, patterns in STAGE_CODE.items():
        paths = [path for pattern in patterns for path in sorted(PACKAGE.glob(pattern))]
        versions[stage] = earlier = digest([earlier, [file_digest(path) for path in paths]])
    return versions
