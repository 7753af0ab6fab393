"""From a model's own columns and units to those that statistics/tables.py bins."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, located
from galcal.models.command.finite import ratio
from galcal.models.command.settings import CatalogueSettings, Column
from galcal.models.command.snapshots import TOLERANCE
from galcal.models.command.sources import Reader, opened
from galcal.problem.statistics.defined import Variable
from galcal.problem.statistics.tables import TABLES

FAINTEST_LIGHT = 1e-40
"""Magnitude 100, which a galaxy with no light is given."""
_OWN_COLUMNS = {axis.column for table in TABLES.values() for axis in table.axes}


def read_catalogue(
    paths: Sequence[Path], group: str, settings: CatalogueSettings, redshift: float
) -> dict[str, Array]:
    """The galaxies at this redshift in all the files and groups, which share one volume."""
    parts, seen = [], []
    for path in paths:
        with located(path.name), opened(path, group) as readers:
            for read in readers:
                seen.append(found := _redshifts(read, settings, redshift))
                here = np.abs(found - redshift) <= TOLERANCE
                if here.any() or not here.size:
                    parts.append(_part(read, here, settings, redshift))
    known = np.unique(np.concatenate([np.ravel(found) for found in seen]).round(4))
    near = known[np.abs(known - redshift) <= TOLERANCE]
    if not parts or len(near) > 1:
        count, listed = ("several snapshots", near) if parts else ("no galaxies", known)
        raise InputError(
            f"The catalogue has {count} at z = {redshift:g}: its redshifts are "
            f"{', '.join(f'{z:g}' for z in listed[:20])}."
        )
    catalogue = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if not (np.isfinite(catalogue["weight"]) & (catalogue["weight"] >= 0)).all():
        raise InputError("The catalogue has a weight that is negative or not finite.")
    if catalogue.keys() >= {"sfr", "stellar_mass"}:
        catalogue.setdefault("specific_sfr", ratio(catalogue["sfr"], catalogue["stellar_mass"]))
    return catalogue


def _redshifts(read: Reader, settings: CatalogueSettings, redshift: float) -> Array:
    if settings.expansion_factor:
        return np.asarray(ratio(np.ones(()), read(settings.expansion_factor)) - 1)
    return read(settings.redshift) if settings.redshift else np.array(redshift)


def _part(
    read: Reader, here: Array, settings: CatalogueSettings, redshift: float
) -> dict[str, Array]:
    columns = {}
    for name, column in settings.columns.items():
        with located(f"columns.{name}"), np.errstate(all="ignore"):
            columns[name] = _converted(read, name, column, settings.h, redshift)
    if settings.volume:
        columns.setdefault("weight", np.array(1 / settings.volume))
    sizes = {name: v.size for name, v in (columns | {"redshift": here}).items() if v.ndim}
    if len(set(sizes.values())) != 1:
        raise InputError(f"the columns need one row for each galaxy, but have {sizes or 'none'}.")
    size = max(sizes.values())
    rows = np.broadcast_to(here, size)
    return {name: np.broadcast_to(values, size)[rows] for name, values in columns.items()}


def _converted(read: Reader, name: str, column: Column, h: float, redshift: float) -> Array:
    """Sums and factors act on linear values: on the light of a magnitude."""
    is_magnitude = name.startswith("mag_")
    exponent = -0.4 if is_magnitude and not column.luminosity else 1 if column.log else None
    terms = [read(source) for source in column.column]
    values = _sum([10 ** (exponent * term) for term in terms] if exponent else terms)
    if column.repeat:
        counts = np.ravel(read(column.repeat))
        if counts.size != values.size or not (counts >= 0).all():
            raise InputError(f"'{column.repeat}' must count the galaxies of each of its rows.")
        values = np.repeat(values, counts.astype(int))
    for other in map(read, column.times):
        values = values * _like(values, other)
    if column.over:
        values = ratio(values, _like(values, _sum([read(source) for source in column.over])))
    power = 0 if column.h_power is None else column.h_power - _h_power(name)
    values = values * (column.factor * h**power * (1 + redshift) ** column.redshift_power)
    return np.asarray(
        -2.5 * np.log10(np.maximum(values, FAINTEST_LIGHT)) if is_magnitude else values
    )


def _sum(terms: Sequence[Array]) -> Array:
    return np.asarray(sum((_like(terms[0], term) for term in terms[1:]), terms[0]))


def _like(values: Array, other: Array) -> Array:
    if values.ndim and other.ndim and values.size != other.size:
        raise InputError(f"it combines columns of {values.size} and {other.size} rows.")
    return other


def _h_power(name: str) -> int:
    """In galcal's unit. M - 5 log h is light in h^-2 units; the user's own columns have no h."""
    if name == "weight":
        return 3
    if name.startswith("mag_"):
        return -2
    return Variable.model_validate(name).h_power if name in _OWN_COLUMNS else 0
