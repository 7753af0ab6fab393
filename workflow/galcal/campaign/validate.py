"""Everything that can be found wrong with a study before a job starts."""

from itertools import pairwise

import numpy as np

from galcal.campaign.config import Config
from galcal.campaign.load import find_study, load_study
from galcal.campaign.plan import freeze, located
from galcal.campaign.setup import SURVEY_TABLES, Setup
from galcal.errors import InputError, suggest
from galcal.problem.survey import survey_counts
from galcal.store.store import Store

MAX_BINS = 10_000
FEWEST_TRAINING_RUNS = 4


def open_study(config: Config) -> Setup:
    """Load, freeze and validate the study that `config` names."""
    path = find_study(config.study)
    study = load_study(path, config)
    with located(path):
        setup = Setup(freeze(study, path, Store(config.results_path)), config.results_path)
        _check_snapshots(setup)
        _check_data(setup)
        _check_surveys(setup)
        for variant in study.variant_names():
            with located(f"variants.{variant}" if study.variants else ""):
                _check_variant(setup, variant)
    return setup


def require_installed(setup: Setup) -> None:
    with located(setup.plan.source):
        for variant in setup.study.variant_names():
            overrides = setup.study.overrides_of(variant)
            setup.simulator.require_installed(_bounds(setup, variant), overrides, setup.tables)


def _bounds(setup: Setup, variant: str) -> dict[str, tuple[float, float]]:
    return {name: p.range for name, p in setup.study.parameters_of(variant).items()}


def _check_snapshots(setup: Setup) -> None:
    for lower, upper in pairwise(setup.study.snapshots):
        if upper - lower < 1e-4:
            raise InputError(f"snapshots: {upper:g} is listed twice.")


def _check_data(setup: Setup) -> None:
    study, observations = setup.study, setup.plan.observations
    if (bins := sum(len(data.x) for data in observations.values())) > MAX_BINS:
        raise InputError(f"datasets: {bins} points in all; the limit is {MAX_BINS}.")
    for name, data in observations.items():
        with located(f"datasets.{name}"):
            sigma = data.sigma()
            has_errors = sigma is not None and bool((sigma > 0).all())
            if study.objective.scale == "errors" and not has_errors:
                raise InputError("`objective.scale: errors` needs an error above 0 at every point.")
            likelihood = study.method.likelihood
            if likelihood.kind == "gaussian" and not (has_errors or data.covariance):
                raise InputError(
                    "the `gaussian` likelihood needs errors above 0, a `covariance` or `error_dex`."
                )
            if study.objective.scale == "range" and np.ptp(data.y) == 0:
                raise InputError("`objective.scale: range` needs points with different y.")
    _ = setup.measures
    for name, data in setup.plan.comparisons.items():
        with located(f"comparisons.{name}"):
            setup.measure(name, data, setup.all_snapshots)


def _check_surveys(setup: Setup) -> None:
    for name, survey in setup.study.surveys.items():
        with located(f"surveys.{name}"):
            if not setup.simulator.tables() >= SURVEY_TABLES:
                raise InputError("forecasts need a simulator that gives galaxy catalogues.")
            setup.measure(name, survey_counts(survey, [survey.flux_limit]), setup.all_snapshots)


def _check_variant(setup: Setup, variant: str) -> None:
    study, method = setup.study, setup.study.method
    for name in study.variant(variant).weights:
        if name not in study.datasets:
            raise InputError(f"weights: no data set '{name}'. {suggest(name, study.datasets)}")
    if not any(study.weights_of(variant).values()):
        raise InputError("datasets: every weight is zero.")
    free = len(setup.space(variant))
    if not free:
        raise InputError("parameters: all are fixed; give at least one a range.")
    setup.simulator.validate(
        _bounds(setup, variant), study.overrides_of(variant), setup.all_snapshots
    )
    if study.imports:
        if study.simulator.kind == "builtin":
            raise InputError("imports: runs of another model cannot be mixed with built-in ones.")
    elif method.design_size(free) - method.holdout_size(free) < FEWEST_TRAINING_RUNS:
        raise InputError(
            f"method.runs: {method.runs} leaves a first design of {method.design_size(free)}, "
            f"after {method.confirmations()} confirmations, with {method.holdout_size(free)} held "
            f"out. At least {FEWEST_TRAINING_RUNS} must remain to learn from."
        )
    if study.simulator.kind == "imported" and (method.runs or not study.imports):
        raise InputError("simulator: `imported` needs `imports` and `method.runs: 0`.")
    if method.sampler.kind == "metropolis" and method.sampler.chains < method.sampler.jobs:
        raise InputError("method.sampler: there are more `jobs` than `chains`.")
