"""Choose a table's rows, and split them by redshift."""

from dataclasses import dataclass

import numpy as np

from galcal.errors import InputError
from galcal.problem.data.dataset import MAX_REDSHIFT, Columns, Dataset
from galcal.tabular import TextTable

MAX_SLICES = 100
_SAME_REDSHIFT = 1e-6


@dataclass(frozen=True)
class Slice:
    table: TextTable
    redshift: float | None
    z_range: tuple[float, float] | None
    is_from_table: bool = True

    @property
    def suffix(self) -> str:
        """Such as z4 or z0.2-0.5."""
        return "z" + "-".join(f"{z:.10g}" for z in self.z_range or [self.redshift])


def chosen_rows(table: TextTable, dataset: Dataset) -> TextTable:
    for column, value in dataset.where.items():
        if table.rows and isinstance(value, str):
            table = table.select(np.char.lower(table.text(column)) == value.lower())
        elif table.rows:
            table = table.select(np.isclose(table.numbers(column), value, atol=0))
    if not table.rows:
        raise InputError(f"{table.path}: `lines` and `where` leave no rows.")
    return table


def slices_of(table: TextTable, columns: Columns, dataset: Dataset) -> list[Slice]:
    """In ascending redshift. A table with no column of redshifts is one slice."""
    edges = [columns.z_low, columns.z_high] if columns.z_low else [columns.redshift] * 2
    if edges[0] is None or edges[1] is None:
        return [Slice(table, dataset.redshift, dataset.z_range, is_from_table=False)]
    low, high = table.numbers(edges[0]), table.numbers(edges[1])
    for row in np.flatnonzero(~((low >= 0) & (low <= high) & (high <= MAX_REDSHIFT))):
        raise table.complaint(row, edges[0], "is no redshift, or lies above the slice's upper edge")
    pairs = sorted(set(zip(low.tolist(), high.tolist(), strict=True)))
    if len(pairs) > MAX_SLICES:
        raise InputError(f"{table.path} has {len(pairs)} redshifts; the limit is {MAX_SLICES}.")
    slices = [
        Slice(
            table.select((low == a) & (high == b)), round((a + b) / 2, 9), (a, b) if a < b else None
        )
        for a, b in pairs
    ]
    kept = [part for part in slices if _is_chosen(part, dataset)]
    if not kept or (dataset.redshift is not None and len(kept) > 1):
        raise InputError(
            f"{table.path}: {len(kept) or 'none'} of its slices match `redshift` and `z_range`. "
            f"It has {', '.join(part.suffix for part in slices)}."
        )
    return kept


def _is_chosen(part: Slice, dataset: Dataset) -> bool:
    """`z_range` must hold the slice's middle, and the slice must hold `redshift`."""
    assert part.redshift is not None
    first, last = dataset.z_range or (0, np.inf)
    low, high = part.z_range or (part.redshift, part.redshift)
    holds = dataset.redshift is None or (
        low - _SAME_REDSHIFT <= dataset.redshift <= high + _SAME_REDSHIFT
    )
    return holds and first <= part.redshift <= last
