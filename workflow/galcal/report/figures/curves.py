"""Draw one data set, and models of it, on one panel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from galcal.report.figures.labels import plain, wrapped
from galcal.report.figures.layout import room
from galcal.report.figures.scales import set_ticks
from galcal.report.wording import Summary, range_name

Described = Mapping[str, Any]
"""A data set's entry in the summary."""
_MARKERS = (("o", "black"), ("s", "0.55"), ("^", "0.35"), ("D", "0.7"))
_UNFRAMED = "unframed"
"""Marks a band that may leave its panel."""
FARTHEST_FACTOR, FARTHEST_SPANS = 20, 1.0
"""A panel follows models this far beyond its data: on a logarithmic axis, and on a linear one."""
MARGIN = 0.1
"""Of a panel's height, at each end: room for a limit's arrow."""


def rows_of(table: pd.DataFrame, data: Described) -> pd.DataFrame:
    return table[table["dataset"] == data["name"]]


def set_title(axes: Axes, title: str) -> None:
    """A long title loses the end of its name, and never its redshift."""
    width, (name, comma, redshift) = room(axes)[0], title.partition(", $")
    text = wrapped(title, width)
    if comma and text.endswith("…"):
        text = f"{wrapped(name, width, 1)}\n${redshift}"
    axes.set_title(text)


def label_x(axes: Axes, data: Described, *, named: bool = True) -> None:
    names = data["axes"]
    set_ticks(axes, "x", log=names["log_x"])
    axes.xaxis.set_inverted(names["reversed"])
    if named:
        axes.set_xlabel(wrapped(names["x_label"], room(axes)[0], 1))
    else:
        axes.tick_params(labelbottom=False)


def label_panel(axes: Axes, data: Described, observed: pd.Series) -> None:
    """Call this last: it limits y to the neighbourhood of the `observed` values."""
    names = data["axes"]
    curves = (line.get_ydata() for line in axes.lines if line.get_transform() == axes.transData)
    framed = (each for each in axes.collections if each.get_gid() != _UNFRAMED)
    ranges = (np.asarray(path.vertices)[:, 1] for each in framed for path in each.get_paths())
    shown = np.concatenate([observed, *curves, *ranges]).astype(float)
    if names["log_y"]:
        observed = observed[observed > 0]
        near = observed.min() / FARTHEST_FACTOR, observed.max() * FARTHEST_FACTOR
        shown = shown[shown > 0].clip(*near) if len(observed) else np.ones(1)
        margin = (shown.max() / shown.min()) ** MARGIN * 1.1
        axes.set_ylim(shown.min() / margin, shown.max() * margin)
    else:
        reach = FARTHEST_SPANS * (np.ptp(observed) or np.abs(observed).max() or 1)
        shown = shown[np.isfinite(shown)].clip(observed.min() - reach, observed.max() + reach)
        margin = 0.15 * (np.ptp(shown) or reach)
        from_zero = 0 <= shown.min() < 3 * margin
        axes.set_ylim(0 if from_zero else shown.min() - margin, shown.max() + 1.5 * margin)
    set_ticks(axes, "y", log=names["log_y"])
    label_x(axes, data)
    axes.set_ylabel(wrapped(names["y_label"], room(axes)[1], 1))
    set_title(axes, names["title"])


def draw_data(axes: Axes, data: Described, rows: pd.DataFrame, position: int = 0) -> Any:
    """Substitute and derived data have open symbols, and limits are arrows. Returns its handle."""
    marker, shade = _MARKERS[position % len(_MARKERS)]
    measured, limits = rows[rows["limit"] == 0], rows[rows["limit"] != 0]
    ends = measured["observed_low"], measured["observed_high"]
    axes.vlines(measured["x"], *ends, color=shade, linewidth=0.7, zorder=5)
    face = "white" if data["caveat"] else shade
    style: dict[str, Any] = {"color": shade, "linestyle": "", "markeredgewidth": 0.8, "zorder": 5}
    size = 3.2 if len(rows) < 60 else 1.5
    (points,) = axes.plot(
        measured["x"], measured["observed"], marker=marker, mfc=face, ms=size, **style
    )
    for side, own in limits.groupby("limit"):
        axes.plot(
            own["x"], own["observed"], marker=_arrow(-np.sign(side)), mfc=face, ms=24, **style
        )
    return points


def data_label(data: Described) -> str:
    flagged = data["caveat"] and "(" not in data["label"]
    return plain(data["label"]) + " (substitute or derived)" * bool(flagged)


def name_data(axes: Axes, handles: list[Any], group: list[Described]) -> None:
    labels = [wrapped(data_label(data), room(axes)[0], 3) for data in group]
    axes.legend(handles, labels, fontsize="x-small", handletextpad=0.1, borderaxespad=0.3)


def draw_model(axes: Axes, data: Described, x: pd.Series, y: pd.Series, **style: Any) -> None:
    """Empty bins are left blank, and a point with no neighbour is marked."""
    y = y.where(y > 0) if data["axes"]["log_y"] else y
    if y.notna().any():
        alone = (y.shift(1).isna() & y.shift(-1).isna() & y.notna()).to_numpy()
        marks = {"marker": "_", "markevery": alone, "markersize": 10} if alone.any() else {}
        axes.plot(x, y, **marks, **style)


def draw_range(axes: Axes, x: pd.Series, rows: pd.DataFrame, shade: str, prefix: str = "") -> None:
    """68% and 95% of the posterior; or else the range of the confirmed models."""
    bands = [("low", "high", 0.2, _UNFRAMED)]
    if rows[f"{prefix}median"].notna().any():
        bands = [("p2.5", "p97.5", 0.1, _UNFRAMED), ("p16", "p84", 0.2, "")]
    for low, high, alpha, gid in bands:
        ends = rows[prefix + low], rows[prefix + high]
        if len(rows) > 1:
            axes.fill_between(x, *ends, color=shade, alpha=alpha, linewidth=0, gid=gid)
        else:
            axes.vlines(x, *ends, color=shade, alpha=alpha, linewidth=8, gid=gid)


def range_label(study: Summary, own: Summary, medians: pd.Series) -> str:
    """What `draw_range` shows."""
    if medians.notna().any():
        return range_name(study, own, "68% and 95%")
    return "Range of the confirmed models"


def _arrow(up: float) -> Any:
    """A marker whose foot, a short bar, stands on the point."""
    bar, head = [(-0.2, 0), (0.2, 0), (0, 0)], [(-0.14, 0.7), (0, 1), (0.14, 0.7), (0, 0.7)]
    return [(x, up * y) for x, y in [*bar, (0, 0.7), *head, (0, 0)]]
