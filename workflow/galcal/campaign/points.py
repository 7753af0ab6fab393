"""A parameter set that belongs to a variant, and where imported ones come from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from galcal.arrays import Array
from galcal.campaign.setup import Setup
from galcal.errors import InputError
from galcal.files import digest
from galcal.settings import Override
from galcal.store.ledger import Role
from galcal.store.names import point_id


@dataclass(frozen=True)
class Point:
    id: str
    parameters: Mapping[str, float]
    overrides: Mapping[str, Override]
    role: Role
    round: int
    """Its round in the ledger, or -1."""
    curves: Mapping[str, Array] | None = field(default=None, compare=False)
    """The output of an imported run, which is not in the store."""


def fiducial_point(setup: Setup) -> Point | None:
    parameters, overrides = setup.fiducial(), setup.study.overrides
    if parameters is None or not setup.study.method.runs:
        return None
    return Point(
        point_id(setup.identity, parameters, overrides), parameters, overrides, "fiducial", -1
    )


def imported_points(setup: Setup, variant: str) -> list[Point]:
    """The imported runs that lie inside the variant's ranges and share its fixed values."""
    if not setup.plan.imports:
        return []
    from galcal.store.imports import read_import

    free = setup.space(variant).names
    stated = {name: (value, value) for name, value in setup.fixed(variant).items()}
    stated |= {name: p.range for name, p in setup.study.parameters_of(variant).items()}
    points = []
    for source, content in setup.plan.imports.items():
        runs = sorted(read_import(setup.store.import_path(source)), key=lambda run: run.name)
        given = list(runs[0].parameters)
        values = np.array([[run.parameters[name] for name in given] for run in runs])
        inside = np.ones(len(runs), dtype=bool)
        if absent := [name for name in free if name not in given]:
            raise InputError(f"imports: '{source}' has no parameter '{absent[0]}'; it has {given}.")
        for name, column in zip(given, values.T, strict=True):
            if name in stated:
                low, high = stated[name]
                inside &= (low <= column) & (column <= high) | np.isclose(column, low) & (
                    low == high
                )
            elif np.ptp(column) > 0:
                raise InputError(f"parameters: add '{name}', which varies in the runs '{source}'.")
        if not inside.any():
            raise InputError(
                f"imports: no run of '{source}' has the study's ranges and fixed values."
            )
        for run in (runs[index] for index in np.flatnonzero(inside)):
            points.append(
                Point(digest([content, run.name]), run.parameters, {}, "imported", -1, run.curves)
            )
    if setup.study.method.kind == "optimise":
        return points
    count = setup.study.method.holdout
    by_chance = sorted(point.id for point in points)
    held = set(by_chance[: min(100, len(points) // 8) if count is None else count])
    return [replace(p, role="holdout") if p.id in held else p for p in points]
