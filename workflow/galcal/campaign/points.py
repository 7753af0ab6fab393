"""A parameter set that belongs to a variant, and where imported ones come from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from galcal.arrays import Array
from galcal.campaign.setup import Setup
from galcal.errors import InputError
from galcal.files import digest
from galcal.settings import Override
from galcal.store.names import point_id


@dataclass(frozen=True)
class Point:
    id: str
    parameters: Mapping[str, float]
    overrides: Mapping[str, Override]
    role: str
    round: int = -1
    """Its round in the ledger, if it has one."""
    replicate: int = 0
    cheap: bool = False
    imported: tuple[str, int] | None = None
    """The set of imported runs that holds it, and its position there."""

    @property
    def key(self) -> tuple[str, int, bool]:
        """The same parameters make another run with other random numbers, or at another level."""
        return self.id, self.replicate, self.cheap


def fiducial_point(setup: Setup) -> Point | None:
    if (parameters := setup.fiducial()) is None:
        return None
    version, overrides = setup.full.frozen.version, setup.study.overrides
    return Point(point_id(version, parameters, overrides), parameters, overrides, "fiducial")


def imported_points(setup: Setup, variant: str) -> tuple[list[Point], list[str]]:
    """The imported runs that belong to the variant, and a note for each set that some do not."""
    if not setup.plan.imports:
        return [], []
    from galcal.store.imports import read_import_parameters

    points, notes = [], []
    for source, content in setup.plan.imports.items():
        names, given, values = read_import_parameters(setup.store.import_path(source))
        misfits = _misfits(setup, variant, source, dict(zip(given, values.T, strict=True)))
        inside = np.flatnonzero(~np.any([np.zeros(len(names), bool), *misfits.values()], axis=0))
        if len(inside) < len(names):
            why = ", ".join(f"{int(rows.sum())} by {name}" for name, rows in misfits.items())
            notes.append(
                f"{len(names) - len(inside)} of {len(names)} imported runs '{source}' are left "
                f"out, being outside the study's ranges or fixed values: {why}."
            )
        for row in inside.tolist():
            parameters = dict(zip(given, values[row].tolist(), strict=True))
            address = digest([content, names[row]])
            points.append(Point(address, parameters, {}, "imported", imported=(source, row)))
    if not points and not setup.study.method.runs:
        raise InputError(f"imports: no run can be used. {' '.join(notes)}")
    if setup.study.method.kind != "emulate":
        return points, notes
    count = setup.study.method.holdout
    by_chance = sorted(point.id for point in points)
    held = set(by_chance[: min(100, len(points) // 8) if count is None else count])
    return [replace(p, role="holdout") if p.id in held else p for p in points], notes


def _misfits(
    setup: Setup, variant: str, source: str, columns: dict[str, Array]
) -> dict[str, Array]:
    """By parameter or override, the runs that were not made as the variant says."""
    study, count = setup.study, len(next(iter(columns.values())))
    stated: dict[str, Override] = {**setup.plan.fixed[variant], **study.overrides_of(variant)}
    free = {n: p.range for n, p in study.parameters_of(variant).items() if not p.fixed}
    if absent := [name for name in free if name not in columns]:
        raise InputError(
            f"imports: '{source}' has no parameter '{absent[0]}'; it has {[*columns]}."
        )
    misfits = {}
    for name, column in columns.items():
        if name in free:
            misfits[name] = (column < free[name][0]) | (column > free[name][1])
        elif name in stated:
            value = stated[name]
            number = value if isinstance(value, int | float) else np.nan
            misfits[name] = ~np.isclose(column, number, atol=0)
        elif np.ptp(column) > 0:
            raise InputError(f"parameters: add '{name}', which varies in the runs '{source}'.")
    # What the runs do not record is taken to be as the study has it, not as a variant changes it.
    usual = {n: p.value for n, p in study.parameters.items() if p.fixed}
    usual_values = {**setup.plan.fiducial, **usual, **study.overrides}
    for name, value in stated.items():
        if name not in columns and usual_values.get(name) != value:
            misfits[f"{name}, which they do not record"] = np.ones(count, dtype=bool)
    return {name: rows for name, rows in misfits.items() if rows.any()}
