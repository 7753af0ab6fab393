"""The redshifts at which the merger trees have snapshots."""

from collections.abc import Sequence
from pathlib import Path

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.tabular import read_table

P_MILLENNIUM = Path(__file__).with_name("p_millennium.csv")
REDSHIFT_TOLERANCE = 1e-4


def match_snapshots(redshifts: Sequence[float], redshift_list: Path | None) -> dict[int, float]:
    """The listed redshift of each, by snapshot number. Refuses strays and repeats."""
    numbers, listed = _read(redshift_list)
    matched: dict[int, float] = {}
    for redshift in redshifts:
        nearest = abs(listed - redshift).argmin()
        number, exact = int(numbers[nearest]), float(listed[nearest])
        if not abs(exact - redshift) <= REDSHIFT_TOLERANCE:
            hint = "" if redshift_list else " For other trees, set simulator.redshift_list."
            raise InputError(
                f"snapshots: {redshift_list or 'P-Millennium'} has none at z = {redshift:g}. "
                f"The nearest is number {number}, at z = {exact:g}.{hint}"
            )
        if number in matched:
            raise InputError(f"snapshots: z = {exact:g} is given twice.")
        matched[number] = exact
    return matched


def nearest_redshift(redshift: float, redshift_list: Path | None) -> float:
    _, listed = _read(redshift_list)
    return float(listed[abs(listed - redshift).argmin()])


def _read(redshift_list: Path | None) -> tuple[Array, Array]:
    table = read_table(redshift_list or P_MILLENNIUM)
    return table.numbers(1), table.numbers(2)
