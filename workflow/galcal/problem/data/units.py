"""Convert a table's columns from their declared units to those of its statistic."""

import re

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.data.dataset import Units
from galcal.problem.statistics.quantities import AB_MINUS_VEGA, Quantity, Statistic

_AREAS_PER_DEG2 = {"deg2": 1.0, "arcmin2": 3600.0, "sr": (np.pi / 180) ** 2}
_PLAIN = Quantity("", "")
# Factors to a Chabrier IMF: Madau & Dickinson (2014, ARA&A 52, 415), and 0.04 dex in mass from
# Kroupa's.
_TO_CHABRIER = {
    ("salpeter", "mass"): 0.61,
    ("salpeter", "sfr"): 0.63,
    ("kroupa", "mass"): 10**-0.04,
    ("kroupa", "sfr"): 0.63 / 0.67,
}
_SUN = r"M_?(?:sun|sol|odot|☉|⊙)"
_H_IN_MASS = re.compile(
    rf"(?<!\w)h\^?-([12])\W?{_SUN}|{_SUN}(?:/h\^?(2?)|\W?h\^?-([12]))(?![\w^])", re.I
)


def check_units(units: Units, statistic: Statistic | None) -> None:
    """Refuse a unit that means nothing for the statistic, as it would be silently ignored."""
    kind = statistic.kind if statistic else None
    x, y = (statistic.x, statistic.y) if statistic else (_PLAIN, _PLAIN)
    meaningless = {
        "magnitudes": units.magnitudes == "vega" and x.band not in AB_MINUS_VEGA,
        "h": units.h is not None and statistic is None,
        "x_h_power": units.x_h_power is not None and not x.h_power,
        "y_h_power": units.y_h_power is not None and not y.h_power,
        "imf": units.imf is not None and not (x.imf or y.imf),
        "area": units.area != "deg2" and kind not in ("dndz", "counts", None),
        "counts": units.counts == "differential" and kind != "counts",
        "x": units.x == "log" and x.band is not None,
        "y": units.y == "log" and y.band is not None,
    }
    for key, wrong in meaningless.items():
        if wrong:
            what = f"{y.unit} against {x.unit}" if statistic else "data with no `statistic`"
            raise InputError(f"units.{key} does not apply to {what}.")


def check_stated_h(preamble: str, units: Units, statistic: Statistic | None) -> None:
    """Refuse masses whose table states a power of h that the study has done nothing about."""
    converted = units.x_h_power is not None or units.h or units.x_scale != 1 or units.x_shift
    if converted or not statistic or "Msun" not in statistic.x.unit:
        return
    found = _H_IN_MASS.findall(re.sub(r"[{}$\\]|rm ", "", preamble))
    powers = {int("".join(groups) or 1) for groups in found}
    if powers and statistic.x.h_power not in powers:
        raise InputError(
            f"the table speaks of masses in h^-{max(powers)} Msun, and galcal holds "
            f"{statistic.x.unit}. State the power of its x: "
            f"`units: {{x_h_power: -{max(powers)}}}`, "
            f"or -{statistic.x.h_power} if it is in galcal's unit."
        )


def convert_x(values: Array, units: Units, statistic: Statistic | None) -> Array:
    quantity = statistic.x if statistic else _PLAIN
    values = values + units.x_shift
    if quantity.band:
        to_ab = AB_MINUS_VEGA[quantity.band] if units.magnitudes == "vega" else 0.0
        return values + to_ab - 2.5 * np.log10(units.x_scale * (units.h or 1.0) ** 2)
    factor = units.x_scale * _factor(quantity, units.x_h_power, units)
    given_as_log = quantity.log if units.x is None else units.x == "log"
    if quantity.log:
        return (values if given_as_log else np.log10(values)) + np.log10(factor)
    return (10**values if given_as_log else values) * factor


def convert_y(values: Array, units: Units, statistic: Statistic | None) -> Array:
    """Linear y, from y or from the end of an error bar."""
    quantity = statistic.y if statistic else _PLAIN
    if quantity.band:
        values = values - 5 * np.log10(units.h or 1.0)
    factor = units.y_scale * _factor(quantity, units.y_h_power, units) * _AREAS_PER_DEG2[units.area]
    if units.counts == "differential":
        factor /= units.x_scale
    return (10**values if units.y == "log" else values) * factor / (units.per_bin or 1.0)


def _factor(quantity: Quantity, stated_power: int | None, units: Units) -> float:
    """To galcal's power of h and IMF. Any power that is left over takes the model's h."""
    power = -quantity.h_power if stated_power is None else stated_power
    factor: float = (units.h or 1.0) ** -power
    if left_over := power + quantity.h_power:
        if units.model_h is None:
            raise InputError(
                f"to turn h^{power} into {quantity.unit}, galcal needs the model's h. "
                "Give it as `units.model_h`."
            )
        factor *= units.model_h**left_over
    return factor * _TO_CHABRIER.get((units.imf or "", quantity.imf or ""), 1.0)
