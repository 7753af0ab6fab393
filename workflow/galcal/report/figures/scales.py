"""Ticks that are legible at any range, and cheap to draw."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from galcal.arrays import Array
from galcal.report.cells import number_text, raised

WIDE_RATIO = 300
"""A logarithmic axis that spans this factor has only whole powers of ten marked."""
MOST_CHARACTERS, WIDE_LABEL, INSET = 24, 5, 0.04
"""With more characters along x, or in one label, ticks are fewer and this far from the ends."""


def tick_values(low: float, high: float, *, log: bool, most: int = 6, whole: bool = False) -> Array:
    if log and high / low > 8:
        powers = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for factors in ([1, 2, 5], [1, 3], [1]):
            values = np.outer(10.0**powers, factors).ravel()
            values = values[(low <= values) & (values <= high)]
            if len(values) <= most and (len(factors) == 1 or high / low < WIDE_RATIO):
                return values
        return values[:: math.ceil(len(values) / most)]
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=min(most, 2))
    values = np.asarray(locator.tick_values(low, high))
    return values[(low <= values) & (values <= high)]


def tick_labels(values: Array) -> list[str]:
    """Whole powers of ten are written as such once any of them needs to be."""
    step = float(np.abs(np.diff(values)).min()) if len(values) > 1 else 0
    values = np.where(np.abs(values) < 1e-9 * step, 0, values)
    powers = np.log10(values) if (values > 0).all() else np.full(len(values), 0.5)
    if np.allclose(powers, powers.round()) and np.abs(powers).max(initial=0) > 2:
        return [f"10{raised(round(power))}" for power in powers]
    labels = [number_text(value, step).replace(" × ", "×") for value in values]
    if np.allclose(np.diff(values), step, atol=0) and not any("×" in label for label in labels):
        places = max((len(label.partition(".")[2]) for label in labels), default=0)
        return [f"{value:.{places}f}".replace("-", "−") for value in values]
    return labels


def set_ticks(axes: Axes, side: str, *, log: bool, most: int = 7) -> None:
    """Call it once the limits of this `side`, x or y, are final."""
    axis = getattr(axes, f"{side}axis")
    if log:
        getattr(axes, f"set_{side}scale")("log")
    low, high = sorted(getattr(axes, f"get_{side}lim")())
    values = tick_values(low, high, log=log, most=most)
    lengths = list(map(len, tick_labels(values)))
    if side == "x" and (sum(lengths) > MOST_CHARACTERS or max(lengths, default=0) > WIDE_LABEL):
        inset = (
            axis.get_transform()
            .inverted()
            .transform(
                np.interp([INSET, 1 - INSET], [0, 1], axis.get_transform().transform([low, high]))
            )
        )
        values = tick_values(*inset, log=log, most=4)
    axis.set_ticks(values, tick_labels(values))
    axis.set_minor_locator(NullLocator())
