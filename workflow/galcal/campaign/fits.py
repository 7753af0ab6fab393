"""Which emulator and chains each variant needs, and whether an earlier round has them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from galcal.campaign.calibration import Calibration
from galcal.campaign.goal import ranges
from galcal.campaign.points import imported_points
from galcal.campaign.rounds import Fit, Rounds
from galcal.campaign.setup import Setup
from galcal.campaign.standing import Standing
from galcal.campaign.table import read_outcome
from galcal.files import digest
from galcal.methods.emulator.recipes import choose_recipe, member_count
from galcal.methods.strategies.kinds import strategy_class


def most_runs(setup: Setup, variant: str) -> int:
    return setup.study.method.runs + len(imported_points(setup, variant)[0])


def final_size(setup: Setup) -> tuple[int, int]:
    """The members and chain jobs of the fit that follows a search which makes none itself."""
    method = setup.study.method
    if strategy_class(method.kind).uses_posterior:
        return 0, 0
    return member_count(method.emulator, _largest(setup)), method.sampler.jobs


def planned_fit(standing: Standing, calibration: Calibration, name: str) -> Fit:
    """The fit to the runs that the variant's posterior rests on, as the round `name` makes it."""
    setup, variant, seen = standing.setup, calibration.variant, standing.seen(calibration)
    study, method, code = setup.study, setup.study.method, setup.plan.code
    own = sum(not (point.cheap or point.replicate) for point in seen)
    size = own if calibration.strategy.uses_posterior else _largest(setup)
    recipe = choose_recipe(method.emulator, size)
    runs = [[point.key for point in seen], study.snapshots, len(setup.simulator.subvolumes)]
    settings = [method.emulator.model_dump(), recipe, study.objective.scale, study.seed]
    emulator = digest([runs, setup.data_key, ranges(setup, variant), settings, code["train"]])
    scoring = [setup.weights(variant), study.objective.model_dump(), method.likelihood.model_dump()]
    budget = calibration.remaining(standing.counted[variant])
    outline = calibration.outline(standing.members(calibration, fiducial=False))
    rough = bool(budget and calibration.strategy.rough_will_do(outline, budget))
    chains = digest([emulator, scoring, rough, method.sampler.model_dump(), code["sample"]])
    members = member_count(method.emulator, size)
    return Fit(
        recipe, emulator, name, members, chains, name, 1 if rough else method.sampler.jobs, rough
    )


def reusing(fit: Fit, variant: str, seen: str, rounds: Rounds, earlier: Sequence[str]) -> Fit:
    """`seen` is the present outcome of those runs, which an earlier round must have met too."""
    for name in earlier:
        if variant not in rounds[name].fits:
            continue
        old = rounds[name].fit(variant)
        if old.emulator_key != fit.emulator_key:
            continue
        if read_outcome(Path(rounds.table(name))).get("seen", {}).get(variant) != seen:
            continue
        if old.chains_key == fit.chains_key:
            return old
        fit = replace(fit, emulator_round=old.emulator_round)
    return fit


def _largest(setup: Setup) -> int:
    return max(most_runs(setup, variant) for variant in setup.study.variant_names())
