"""Convert a table's columns from their declared units to those of its statistic."""

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.data.dataset import Units
from galcal.problem.statistics.quantities import AB_MINUS_VEGA, Quantity, Statistic

_AREAS_PER_DEG2 = {"deg2": 1.0, "arcmin2": 3600.0, "sr": (np.pi / 180) ** 2}
_PLAIN = Quantity("", "")


def check_units(units: Units, statistic: Statistic | None) -> None:
    """Refuse a unit that means nothing for the statistic, as it would be silently ignored."""
    kind = statistic.kind if statistic else None
    x, y = (statistic.x, statistic.y) if statistic else (_PLAIN, _PLAIN)
    meaningless = {
        "magnitudes": units.magnitudes == "vega" and not x.band,
        "h": units.h is not None and statistic is None,
        "area": units.area != "deg2" and kind not in ("dndz", "counts", None),
        "counts": units.counts == "differential" and kind != "counts",
        "x": units.x == "log" and x.band is not None,
    }
    for key, wrong in meaningless.items():
        if wrong:
            what = f"{y.unit} against {x.unit}" if statistic else "data with no `statistic`"
            raise InputError(f"units.{key} does not apply to {what}.")


def convert_x(values: Array, units: Units, statistic: Statistic | None) -> Array:
    quantity = statistic.x if statistic else _PLAIN
    values = values + units.x_shift
    h = units.h or 1.0
    if quantity.band:
        to_ab = AB_MINUS_VEGA[quantity.band] if units.magnitudes == "vega" else 0.0
        return values + to_ab - 2.5 * np.log10(units.x_scale * h**2)
    factor = units.x_scale * h**quantity.h_power
    given_as_log = quantity.log if units.x is None else units.x == "log"
    if quantity.log:
        return (values if given_as_log else np.log10(values)) + np.log10(factor)
    return (10**values if given_as_log else values) * factor


def convert_y(values: Array, units: Units, statistic: Statistic | None) -> Array:
    """Linear y, from y or from the end of an error bar."""
    h_power = statistic.y.h_power if statistic else 0
    factor = units.y_scale * (units.h or 1.0) ** h_power * _AREAS_PER_DEG2[units.area]
    if units.counts == "differential":
        factor /= units.x_scale
    return (10**values if units.y == "log" else values) * factor / (units.per_bin or 1.0)
