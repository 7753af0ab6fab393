"""The numbered snapshots of a model that can give output only at those."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from galcal.errors import InputError

TOLERANCE = 1e-3
"""Between a study's redshift and the model's: papers and file names give three decimals."""


def read_snapshots(given: Mapping[int, float] | Path | None) -> dict[int, float]:
    """Redshifts by number. None are known while the file is absent, as on a dry run."""
    if not isinstance(given, Path):
        return dict(given or {})
    if not given.exists():
        return {}
    with suppress(ValueError, IndexError), warnings.catch_warnings(action="ignore"):
        first, *others = np.loadtxt(given, ndmin=2, unpack=True)
        if others and (first % 1 == 0).all() and (others[0] > -TOLERANCE).all():
            return dict(zip(map(int, first), np.maximum(others[0], 0).tolist(), strict=True))
        if not others and (np.diff([0, *first, 1 + TOLERANCE]) > 0).all() and first[0]:
            return dict(enumerate(np.round(np.maximum(1 / first - 1, 0), 6).tolist()))
    raise InputError(
        f"simulator.redshift_list: {given} must hold snapshot numbers and redshifts, separated by "
        "spaces, or rising expansion factors alone."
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
