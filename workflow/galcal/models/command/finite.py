"""Keep NaN and division by zero in a model's catalogue from costing more than they must."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.problem.statistics.tables import COUNT, Catalogue, Table, histograms


def ratio(top: Array, bottom: Array) -> Array:
    """0 where there is nothing to divide by."""
    with np.errstate(all="ignore"):
        return np.where(bottom == 0, 0, top / bottom)


def finite_histograms(
    catalogue: Catalogue, tables: Mapping[str, Table], log: Path
) -> dict[str, Array]:
    """Tables that would count a NaN are left out. A run fails only if the study needs one."""
    bad = {name: ~np.isfinite(values) for name, values in catalogue.items()}
    bad = {name: rows for name, rows in bad.items() if rows.any()}
    clean = {n: np.where(bad[n], 0, v) if n in bad else v for n, v in catalogue.items()}

    def counts(table: Table, column: str) -> bool:
        """Whether a galaxy with no value passes the table's cuts on sound columns."""
        cuts = tuple(cut for cut in table.selection if cut.column not in bad)
        morphology = None if "bulge_fraction" in bad else table.morphology
        unknown = {name: clean[name][bad[column]] for name in {"weight", *table.columns}}
        return bool(
            replace(table, selection=cuts, morphology=morphology).fill(unknown)[COUNT].any()
        )

    sound = {
        name: table
        for name, table in tables.items()
        if table.columns <= catalogue.keys()
        and not any(counts(table, column) for column in table.columns & bad.keys())
    }
    for name, rows in bad.items():
        with log.open("a", encoding="utf-8") as file:
            print(f"galcal: {name} is not finite for {rows.sum()} galaxies.", file=file)
    return histograms([clean], sound)
