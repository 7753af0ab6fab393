"""Which parameter set `galcal run` runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from galcal.campaign.model_version import Watch
from galcal.campaign.setup import Setup
from galcal.errors import InputError, suggest
from galcal.files import read_json
from galcal.settings import Override


@dataclass(frozen=True)
class Choice:
    variant: str
    origin: str
    parameters: dict[str, float]
    overrides: dict[str, Override]
    ranges: dict[str, tuple[float, float]]
    """What the model is asked to accept: the study's, but for the values given."""
    notes: list[str]


def choose(
    setup: Setup, variant: str | None, given: Mapping[str, Any], *, fiducial: bool
) -> Choice:
    """`given` lies over the best fit or the fiducial model, unless it leaves nothing open."""
    study, names = setup.study, setup.study.variant_names()
    if (variant := variant or names[0]) not in names:
        raise InputError(f"--variant: there is no '{variant}'. {suggest(variant, names)}")
    declared, overrides = study.parameters_of(variant), study.overrides_of(variant)
    values: dict[str, float] = dict(setup.plan.fixed[variant])
    notes: list[str] = []
    if not (free := [name for name in declared if name not in {*values, *given}]) and given:
        origin = "given values"
    elif fiducial:
        origin, standard = "the fiducial model", setup.simulator.fiducial(overrides)
        for name in (name for name in free if name not in standard):
            raise InputError(f"--fiducial: the model has no standard {name}. Give it with --set.")
        values |= {n: round(standard[n]) if declared[n].integer else standard[n] for n in free}
    else:
        origin, fit = "the best fit", _best_fit(setup, variant, notes)
        values, overrides = fit["fixed"] | fit["best"]["parameters"], fit["overrides"]
        values |= {n: round(values[n]) for n, p in declared.items() if p.integer and n in free}
    if given and origin != "given values":
        origin += f", with {', '.join(given)} changed"
    overrides = overrides | {name: value for name, value in given.items() if name in overrides}
    for name, value in given.items():
        if name in values or name in declared:
            values[name] = _number(
                name,
                value,
                whole=name in declared and declared[name].integer and not declared[name].fixed,
            )
        elif name not in overrides:
            known = [*declared, *values, *overrides]
            raise InputError(f"--set: the study has no '{name}'. {suggest(name, known)}")
    ranges = {name: parameter.range for name, parameter in declared.items()}
    ranges |= {name: (values[name], values[name]) for name in given.keys() - overrides.keys()}
    return Choice(variant, origin, values, overrides, ranges, notes)


def _number(name: str, value: Any, *, whole: bool) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or (whole and value % 1):
        raise InputError(f"--set: {name} must be a {'whole ' * whole}number, not {value!r}.")
    return int(value) if whole else value


def _best_fit(setup: Setup, variant: str, notes: list[str]) -> dict[str, Any]:
    """As it was reported, with the fixed values and overrides that it was fitted under."""
    path, declared = setup.folder / "summary.json", setup.study.parameters_of(variant)
    summary = read_json(path) if path.is_file() else {}
    fit: dict[str, Any] = summary.get("variants", {}).get(variant, {})
    if not fit or not declared.keys() <= {*fit["fixed"], *fit["best"]["parameters"]}:
        raise InputError(
            f"{setup.folder} has no best fit of '{variant}' with these parameters. Finish the "
            "study with snakemake, or use --fiducial, or give every value with --set."
        )
    now = Watch(setup).look()
    if now.changes or summary["provenance"]["simulator_hash"] != now.version:
        notes.append("The model's files or settings have changed since this best fit was found.")
    if (fit["fixed"], fit["overrides"]) != (
        setup.plan.fixed[variant],
        setup.study.overrides_of(variant),
    ):
        notes.append("The study's fixed values or overrides have changed; the fit's own are used.")
    return fit
