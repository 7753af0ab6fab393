"""Hashes of what a search is after. An edit that changes one may cost new proposals.

Settings at their defaults are left out, so that a later version can add settings.
"""

from typing import Any

from galcal.campaign.setup import Setup
from galcal.files import digest

_EFFORT = {"runs", "per_round", "refit", "reuse"}
_WORKINGS = {"design", "first_design", "holdout", "confirm", "emulator", "sampler"}


def goal(setup: Setup, variant: str) -> str:
    """It ignores data of no weight, a common factor in the weights, and how the search works."""
    study, method = setup.study, setup.study.method
    weights = {name: weight for name, weight in setup.weights(variant).items() if weight}
    # Only the papers' likelihood depends on the size of the objective.
    absolute = method.kind == "emulate" and method.likelihood.kind == "laplace"
    total = setup.problem(variant).objective.divisor if absolute else sum(weights.values())
    data = {
        name: [setup.plan.observations[name].fitted_content(), f"{weight / total:.10g}"]
        for name, weight in weights.items()
    }
    settings = method.model_dump(
        mode="json", exclude=_unused(setup) | _WORKINGS, exclude_defaults=True
    )
    return digest(
        [data, study.objective.scale, ranges(setup, variant), settings, setup.plan.imports]
    )


def format1_goal(setup: Setup, variant: str) -> str:
    """The hash that ledgers of format 1 hold for the same study."""
    study = setup.study
    settings = study.method.model_dump(mode="json", exclude=_unused(setup), exclude_defaults=True)
    if settings.get("likelihood", {}).get("kind") == "laplace":  # It was the default.
        del settings["likelihood"]["kind"]
    settings = {key: value for key, value in settings.items() if value != {}}
    scoring = [
        setup.data_key,
        setup.weights(variant),
        study.objective.model_dump(exclude_defaults=True),
    ]
    return digest([scoring, ranges(setup, variant), settings, setup.plan.imports])


def ranges(setup: Setup, variant: str) -> dict[str, Any]:
    found = {}
    for name, p in setup.study.parameters_of(variant).items():
        if not p.fixed:
            shape = p.model_dump(mode="json", include={"prior", "integer"}, exclude_defaults=True)
            found[name] = [*p.range, p.log, *shape.items()]
    return found


def _unused(setup: Setup) -> set[str]:
    optimising = setup.study.method.kind == "optimise"
    return _EFFORT | ({"emulator", "sampler", "likelihood"} if optimising else {"optimiser"})
