"""Open a study, and find all that can be found wrong with it before a job starts."""

from pathlib import Path
from typing import Any

import numpy as np

from galcal.campaign.config import Config
from galcal.campaign.level import SURVEY_TABLES, Level
from galcal.campaign.load import find_study, load_study
from galcal.campaign.ownership import check_folder
from galcal.campaign.plan import freeze
from galcal.campaign.points import imported_points
from galcal.campaign.setup import Setup
from galcal.document import read_yaml
from galcal.errors import InputError, located, suggest
from galcal.models.base import Simulator
from galcal.models.function import FunctionSimulator, Model
from galcal.models.kinds import create_simulator
from galcal.problem.statistics.tables import TABLES
from galcal.problem.survey import survey_counts
from galcal.store.store import Store

MAX_BINS = 10_000
FEWEST_TRAINING_RUNS = 4


def open_study(config: Config) -> Setup:
    """The study that `config` names."""
    path = find_study(config.study)
    return open_content(read_yaml(path), path, config)


def open_content(
    content: dict[str, Any], path: Path, config: Config, function: Model | None = None
) -> Setup:
    """Load, freeze and validate a study. Nothing later goes back to its file."""
    study, cheap = load_study(content, path, config)
    store = Store(config.results_path)
    with located(path):
        blocks: list[Any] = [study.simulator, *([cheap.simulator] if cheap else [])]
        simulators: list[Simulator] = [
            FunctionSimulator(block, store.cache, function)
            if function
            else create_simulator(block, store.cache)
            for block in blocks
        ]
        setup = Setup(
            freeze(study, cheap, simulators, path, store), config.results_path, simulators
        )
        check_folder(setup)
        _check_data(setup)
        for variant in study.variant_names():
            with located(f"variants.{variant}" if study.variants else ""):
                _check_variant(setup, variant)
        _check_predictions(setup)
    return setup


def require_installed(setup: Setup) -> None:
    with located(setup.plan.source):
        for level in setup.levels:
            for variant in setup.study.variant_names():
                overrides, own = setup.study.overrides_of(variant), level.tables & {*TABLES}
                level.simulator.require_installed(_bounds(setup, variant), overrides, own)


def _bounds(setup: Setup, variant: str) -> dict[str, tuple[float, float]]:
    return {name: p.range for name, p in setup.study.parameters_of(variant).items()}


def _check_data(setup: Setup) -> None:
    study, observations = setup.study, setup.plan.observations
    if (bins := sum(len(data.x) for data in observations.values())) > MAX_BINS:
        raise InputError(f"datasets: {bins} points in all; the limit is {MAX_BINS}.")
    for data in observations.values():
        with located(f"datasets.{data.entry}"):
            sigma = data.sigma()
            measured = ~np.array(data.as_read()["upper_limit"], dtype=bool)
            has_errors = sigma is not None and bool((sigma[measured] > 0).all())
            if study.objective.scale == "errors" and not has_errors:
                raise InputError("`objective.scale: errors` needs an error above 0 at every point.")
            if study.method.likelihood.kind == "gaussian" and not (has_errors or data.covariance):
                raise InputError(
                    "the `gaussian` likelihood needs errors above 0, a `covariance` or `error_dex`."
                )
            if study.objective.scale == "range" and np.ptp(data.y) == 0:
                raise InputError("`objective.scale: range` needs points with different y.")
    for cheap, level in enumerate(setup.levels):
        with located("simulator.cheap" if cheap else ""):
            _check_columns(level)
            _ = level.measures


def _check_columns(level: Level) -> None:
    columns = level.simulator.columns()
    for data in level.plan.comparisons.values() if columns else ():
        with located(f"comparisons.{data.entry}"):
            for table in data.tables().values():
                level.simulator.check_table(table)
    for data in level.plan.observations.values() if columns else ():
        with located(f"datasets.{data.entry}"):
            if not data.tables():
                raise InputError("a model with a catalogue needs to be told its `statistic`.")
            for name, table in data.tables().items():
                level.simulator.check_table(table)
                # GALFORM explains for itself which of galcal's own tables it lacks, and why.
                explains = name in TABLES and level.frozen.identity.get("kind") == "galform"
                if (absent := sorted(table.columns - columns)) and not explains:
                    hint = suggest(absent[0], sorted(columns))
                    raise InputError(f"the model's catalogue has no column '{absent[0]}'. {hint}")


def _check_predictions(setup: Setup) -> None:
    for data in setup.plan.comparisons.values():
        with located(f"comparisons.{data.entry}"):
            setup.full.measure(data, setup.all_snapshots)
    for name, survey in setup.study.surveys.items():
        with located(f"surveys.{name}"):
            if not setup.simulator.tables() >= SURVEY_TABLES:
                raise InputError("forecasts need a simulator that gives galaxy catalogues.")
            setup.full.measure(survey_counts(survey, [survey.flux_limit]), setup.all_snapshots)


def _check_variant(setup: Setup, variant: str) -> None:
    study, method, kind = setup.study, setup.study.method, setup.full.frozen.identity.get("kind")
    for name in study.variant(variant).weights:
        if name not in study.datasets:
            raise InputError(f"weights: no data set '{name}'. {suggest(name, study.datasets)}")
    if not any(study.weights_of(variant).values()):
        raise InputError("datasets: every weight is zero.")
    bounds, overrides = _bounds(setup, variant), study.overrides_of(variant)
    if not any(low < high for low, high in bounds.values()):
        raise InputError("parameters: all are fixed; give at least one a range.")
    for cheap, level in enumerate(setup.levels):
        with located("simulator.cheap" if cheap else ""):
            level.simulator.validate(bounds, overrides, setup.all_snapshots)
    for name in sorted(bounds.keys() & overrides.keys()):
        if bounds[name] != (overrides[name],) * 2:
            raise InputError(f"overrides.{name} is also a parameter. Keep one of the two.")
    if kind == "imported" and (method.runs or not study.imports):
        raise InputError("simulator: `imported` needs `imports` and `method.runs: 0`.")
    if study.imports and kind == "builtin":
        raise InputError("imports: runs of another model cannot be mixed with built-in ones.")
    imported = len(imported_points(setup, variant)[0])
    strategy = setup.strategy(variant, setup.cheap_cost())
    design, held = strategy.design_size(), strategy.holdout_size()
    if imported + design - held < FEWEST_TRAINING_RUNS:
        raise InputError(
            f"method.runs: {method.runs} leaves a first design of {design}, "
            f"after {method.confirmations()} confirmations, with {held} "
            f"held out and {imported} imported. Training needs {FEWEST_TRAINING_RUNS}."
        )
    if method.sampler.kind == "metropolis" and method.sampler.chains < method.sampler.jobs:
        raise InputError("method.sampler: there are more `jobs` than `chains`.")
