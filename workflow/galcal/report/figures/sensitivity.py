"""Which parameters move which bins."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable

from galcal.arrays import Array
from galcal.report.figures.curves import Described, label_x, rows_of, set_title
from galcal.report.figures.labels import length, parameter_label, wrapped
from galcal.report.figures.layout import (
    CHARACTER,
    GAP,
    PANEL,
    colour_bar_below,
    columns_for,
    grid,
    room,
)
from galcal.report.figures.scales import set_ticks
from galcal.report.figures.style import Plot
from galcal.report.results import Variant
from galcal.report.wording import Summary

MOST_DATASETS, MOST_PARAMETERS = 5, 5
"""In the figure of one parameter at a time."""


def plots(_: Summary, variant: Variant) -> Iterator[Plot]:
    table, datasets = variant.table("sensitivity"), variant.summary["datasets"]
    mapped = [data for data in datasets if data["name"] in set(table["dataset"])]
    rest = " Data sets for which the emulator fails its test are left out."
    if mapped:
        rest *= len(mapped) < len(datasets)
        yield _sobol(variant, table, mapped, rest)
        yield _one_at_a_time(variant, mapped[:MOST_DATASETS], rest)


def _sobol(variant: Variant, table: pd.DataFrame, datasets: list[Described], rest: str) -> Plot:
    labels = [parameter_label(p, with_unit=False) for p in variant.summary["parameters"]]
    labels = [label.replace("\n", " ") for label in labels]
    places = [divmod(index, columns_for(len(datasets))) for index in range(len(datasets))]
    panel = PANEL[0] + 1.0 * (len(datasets) == 1), 0.4 + 0.17 * len(labels)
    left = 0.3 + 1.1 * CHARACTER * max(map(length, labels))
    figure, all_axes = grid(places, panel, (0.3, GAP[1]), left)
    shades = ScalarMappable(cmap="Blues")
    shades.set_clim(0, 1)
    for axes, data, (_, column) in zip(all_axes, datasets, places, strict=True):
        total = rows_of(table, data).dropna()["total"].to_numpy().reshape(-1, len(labels)).T
        rows = np.arange(len(labels) + 1) - 0.5
        mesh = {"cmap": shades.cmap, "norm": shades.norm, "rasterized": total.size > 500}
        axes.pcolormesh(_edges(data), rows, total, **mesh)
        axes.set_yticks(*([], []) if column else (range(len(labels)), labels))
        axes.invert_yaxis()
        axes.tick_params(length=0)
        set_title(axes, data["axes"]["title"])
        label_x(axes, data)
    colour_bar_below(figure, shades, "total Sobol index")
    caption = (
        "The share of each bin's emulated variance over the prior that involves each parameter. "
        f"The numbers add first-order indices, and those of each data set's error.{rest}"
    )
    return Plot("sensitivity", "Sensitivity", caption, figure, table, "Emulated")


def _edges(data: Described) -> Array:
    log = data["axes"]["log_x"]
    x = np.log10(data["x"]) if log else np.array(data["x"])
    half = np.diff(x) / 2 if np.ptp(x) else np.full(max(1, len(x) - 1), 0.5)
    edges = np.r_[x[0] - half[0], (x[1:] + x[:-1]) / 2, x[-1] + half[-1]]
    return np.asarray(10**edges if log else edges)


def _one_at_a_time(variant: Variant, datasets: list[Described], rest: str) -> Plot:
    table, shades = variant.table("one_at_a_time"), colormaps["viridis"]
    shown = table[table["dataset"].isin([data["name"] for data in datasets])]
    effect = shown["change_dex"].abs().groupby(shown["parameter"]).mean()
    parameters = sorted(variant.summary["parameters"], key=lambda p: -effect[p["name"]])
    parameters = parameters[:MOST_PARAMETERS]
    places = [(r, c) for r in range(len(parameters)) for c in range(len(datasets))]
    panel = 2.3 + 1.2 * (len(datasets) == 1), 1.05
    figure, all_axes = grid(places, panel, (0.15, 0.12), 0.7)
    for axes, (row, column) in zip(all_axes, places, strict=True):
        own, data = shown[shown["parameter"] == parameters[row]["name"]], datasets[column]
        curves = rows_of(own, data).groupby("value")
        for step, (_, rows) in enumerate(curves):
            style: dict[str, Any] = {
                "color": shades(step / max(1, len(curves) - 1)),
                "marker": "_" * (len(rows) == 1),
            }
            axes.plot(rows["x"], rows["change_dex"], linewidth=1, **style)
        reach = 1.1 * own["change_dex"].abs().max() or 1
        axes.set_ylim(-reach, reach)
        set_ticks(axes, "y", log=False, most=4)
        label_x(axes, data, named=row == len(parameters) - 1)
        if column:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel("change [dex]")
            name = wrapped(parameter_label(parameters[row], with_unit=False), room(axes)[0] - 8, 1)
            behind = {"facecolor": "white", "alpha": 0.8, "pad": 1, "linewidth": 0}
            axes.text(0.04, 0.92, name, transform=axes.transAxes, va="top", bbox=behind)
        if not row:
            set_title(axes, data["axes"]["title"])
    colour_bar_below(figure, ScalarMappable(cmap=shades), "position in the parameter's range")
    caption = (
        "Emulated changes as one parameter crosses its range and the others stay at the best fit, "
        f"for at most {MOST_DATASETS} data sets and the parameters that matter most to them. The "
        f"numbers have them all.{rest}"
    )
    return Plot("one_at_a_time", "One parameter at a time", caption, figure, table, "Emulated")
