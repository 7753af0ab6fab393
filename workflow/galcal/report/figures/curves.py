"""Draw one data set, and models of it, on one panel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from galcal.problem.statistics.quantities import STATISTICS
from galcal.report.figures.style import log_y, plain

Described = Mapping[str, Any]
"""A data set's entry in the summary."""
_MARKERS = (("o", "black"), ("s", "0.55"), ("^", "0.35"), ("D", "0.7"))


def title_of(data: Described) -> str:
    own = data["name"] != data["statistic"]
    return plain(data["name"]) if own else STATISTICS[data["statistic"]].title


def label_x(axes: Axes, data: Described) -> None:
    statistic = STATISTICS.get(data["statistic"])
    axes.set_xlabel(statistic.x.label if statistic else "x")
    if statistic and statistic.kind == "counts":
        axes.set_xscale("log")
    if statistic and statistic.x.band and not axes.xaxis_inverted():
        axes.invert_xaxis()


def label_panel(axes: Axes, data: Described, rows: pd.DataFrame, title: str | None = None) -> None:
    """Call this last: it limits y to the neighbourhood of the observations in `rows`."""
    statistic = STATISTICS.get(data["statistic"])
    label_x(axes, data)
    differential = r"${\rm d}N/{\rm d\,flux}\ [{\rm deg}^{-2}]$" if data["differential"] else None
    axes.set_ylabel(differential or (statistic.y.label if statistic else "y"))
    axes.set_title(title or title_of(data))
    if statistic and statistic.compared_linearly:
        axes.set_ylim(0, 1.14 * axes.get_ylim()[1])  # Room for the legend.
        return
    observed = rows["observed"]
    shown = np.concatenate([observed, *(line.get_ydata() for line in axes.lines)]).astype(float)
    shown = shown[shown > 0].clip(observed.min() / 20, observed.max() * 20)
    margin = (shown.max() / shown.min()) ** 0.08 * 1.15
    axes.set_ylim(shown.min() / margin, shown.max() * margin)
    log_y(axes)


def draw_data(axes: Axes, data: Described, rows: pd.DataFrame, position: int = 0) -> None:
    """Substitute and derived data have open symbols."""
    marker, shade = _MARKERS[position % len(_MARKERS)]
    y = rows["observed"]
    errors = np.array([y - rows["observed_low"], rows["observed_high"] - y]).clip(0)
    label = data["label"]
    if data["caveat"] and "(" not in label:
        label += " (substitute or derived)"
    axes.errorbar(
        rows["x"],
        y,
        errors if np.isfinite(errors).all() else None,
        fmt=marker,
        color=shade,
        markerfacecolor="white" if data["caveat"] else shade,
        markersize=3.2,
        linewidth=0.7,
        zorder=5,
        label=plain(label).replace("; ", ";\n"),
    )


def draw_model(axes: Axes, x: pd.Series, y: pd.Series, **style: Any) -> None:
    """Empty bins are left blank."""
    axes.plot(x, y.where(y > 0), marker="_" if len(x) == 1 else None, **style)


def rows_of(table: pd.DataFrame, data: Described) -> pd.DataFrame:
    return table[table["dataset"] == data["name"]]
