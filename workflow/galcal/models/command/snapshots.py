"""The numbered snapshots of a model that can give output only at those."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from galcal.errors import InputError, located
from galcal.tabular import read_table

TOLERANCE = 1e-3
"""Between a study's redshift and the model's: papers and file names give three decimals."""


def read_snapshots(given: Mapping[int, float] | Path | None) -> dict[int, float]:
    """Redshifts by number. None are known while the file is absent, as on a dry run."""
    if not isinstance(given, Path):
        return dict(given or {})
    if not given.exists():
        return {}
    with located("simulator.redshift_list"):
        table = read_table(given)
        first = table.numbers(1)
        if table.width == 1 and (first > 0).all() and (np.diff(first) > 0).all():
            if first[-1] < 1 + TOLERANCE:
                return dict(enumerate(np.round(np.maximum(1 / first - 1, 0), 6).tolist()))
        elif table.width > 1 and (first % 1 == 0).all() and (table.numbers(2) > -TOLERANCE).all():
            redshifts = np.maximum(table.numbers(2), 0)
            return dict(zip(first.astype(int).tolist(), redshifts.tolist(), strict=True))
        raise InputError(
            f"{given} must hold snapshot numbers and redshifts, or rising expansion factors alone."
        )


def nearest_number(listed: Mapping[int, float], redshift: float) -> int:
    return min(listed, key=lambda number: abs(listed[number] - redshift))


def require_listed(listed: Mapping[int, float], redshifts: Sequence[float]) -> None:
    numbers = [nearest_number(listed, redshift) for redshift in redshifts]
    for number, redshift in zip(numbers, redshifts, strict=True):
        if abs(listed[number] - redshift) > TOLERANCE:
            raise InputError(
                f"snapshots: the model has none at z = {redshift:g}. The nearest is number "
                f"{number}, at z = {listed[number]:g}."
            )
        if numbers.count(number) > 1:
            raise InputError(f"snapshots: z = {listed[number]:g} is given twice.")
