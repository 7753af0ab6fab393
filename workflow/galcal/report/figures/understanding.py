"""Sensitivity and tension."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from galcal.report.figures.curves import (
    draw_data,
    draw_model,
    label_panel,
    label_x,
    rows_of,
    title_of,
)
from galcal.report.figures.style import Plot, colour, panels, parameter_label, plain
from galcal.report.results import Variant

MOST_DATASETS = 6
MOST_PARAMETERS = 6


def sensitivity_plots(variant: Variant) -> Iterator[Plot]:
    if "sensitivity" in variant.summary["withheld"]:
        return
    yield _sobol(variant)
    yield _one_at_a_time(variant)


def tension_plots(variant: Variant) -> Iterator[Plot]:
    if not len(variant.table("tension_curves")):
        return
    yield _weight_sweep(variant)
    yield _trade_off(variant)


def _sobol(variant: Variant) -> Plot:
    table, parameters = variant.table("sensitivity"), variant.summary["parameters"]
    datasets = variant.summary["datasets"]
    figure, all_axes = panels(len(datasets), height=1.2 + 0.19 * len(parameters))
    labels = [parameter_label(parameter, with_unit=False) for parameter in parameters]
    for axes, data in zip(all_axes, datasets, strict=True):
        rows = rows_of(table, data).dropna()
        total = rows["total"].to_numpy().reshape(-1, len(parameters)).T
        image = axes.pcolormesh(
            data["x"], range(len(labels)), total, vmin=0, vmax=1, cmap="cividis", rasterized=True
        )
        axes.set_yticks(range(len(labels)), labels)
        axes.invert_yaxis()
        axes.set_title(title_of(data))
        label_x(axes, data)
        if axes.get_xscale() == "log":
            axes.set_xlim(data["x"][0] / 1.1, data["x"][-1] * 1.1)
    figure.colorbar(image, ax=all_axes, label="total Sobol index")
    caption = (
        "The share of each bin's emulated variance, over the whole prior box, that involves each "
        "parameter. The table adds first-order indices, and those of each data set's error."
    )
    return Plot("sensitivity", "Sensitivity", caption, figure, table)


def _one_at_a_time(variant: Variant) -> Plot:
    table, datasets = variant.table("one_at_a_time"), variant.summary["datasets"][:MOST_DATASETS]
    effect = table["change_dex"].abs().groupby(table["parameter"]).mean()
    parameters = sorted(variant.summary["parameters"], key=lambda p: -effect[p["name"]])
    parameters = parameters[:MOST_PARAMETERS]
    size = (1.6 + 2.7 * len(datasets), 0.8 + 1.3 * len(parameters))
    figure, shades = Figure(figsize=size, layout="constrained"), colormaps["viridis"]
    grid = figure.subplots(
        len(parameters), len(datasets), sharex="col", sharey="row", squeeze=False
    )
    for row, parameter in zip(grid, parameters, strict=True):
        own = table[table["parameter"] == parameter["name"]]
        for axes, data in zip(row, datasets, strict=True):
            curves = rows_of(own, data).groupby("value")
            for step, (_, rows) in enumerate(curves):
                axes.plot(
                    rows["x"], rows["change_dex"], color=shades(step / (len(curves) - 1)), lw=1
                )
        row[0].set_ylabel(parameter_label(parameter, with_unit=False))
    for top, bottom, data in zip(grid[0], grid[-1], datasets, strict=True):
        top.set_title(title_of(data))
        label_x(bottom, data)
    figure.supylabel("change from the best fit [dex]", fontsize="medium")
    bar = ScalarMappable(cmap=shades)
    figure.colorbar(bar, ax=grid, label="position in the parameter's range", aspect=40)
    caption = (
        "Emulated changes as one parameter crosses its range and the others stay at the best fit, "
        "for the parameters that matter most. The table has them all."
    )
    return Plot("one_at_a_time", "One parameter at a time", caption, figure, table)


def _weight_sweep(variant: Variant) -> Plot:
    table, fit = variant.table("tension_curves"), variant.table("fit")
    datasets, swept = variant.summary["datasets"], table["swept"].iloc[0]
    figure, all_axes = panels(len(datasets))
    for axes, data in zip(all_axes, datasets, strict=True):
        own = rows_of(table, data)
        draw_data(axes, data | {"label": "observed", "caveat": ""}, rows_of(fit, data))
        sweep = own[(own["swept"] == swept) & np.isfinite(own["weight"])]
        for position, (weight, rows) in enumerate(sweep.groupby("weight")):
            label = f"{plain(swept)} weight {weight:g}"
            draw_model(axes, rows["x"], rows["emulated"], color=colour(position), lw=1, label=label)
        alone = own[(own["swept"] == data["name"]) & np.isinf(own["weight"])]
        label = "this data set alone"
        draw_model(axes, alone["x"], alone["emulated"], color="black", linestyle=":", label=label)
        label_panel(axes, data, rows_of(fit, data))
    handles = all_axes[0].get_legend_handles_labels()[0]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, title="Emulated best fits")
    caption = (
        "Emulated best fits as one weight changes, and to each data set alone. None is a real run."
    )
    return Plot("weights", "Changing the weights", caption, figure, table)


def _trade_off(variant: Variant) -> Plot:
    table: pd.DataFrame = variant.table("tension")
    weights = {data["name"]: data["weight"] for data in variant.summary["datasets"]}
    sweeps = table.groupby("swept", sort=False)
    figure, all_axes = panels(len(sweeps))
    for axes, (swept, rows) in zip(all_axes, sweeps, strict=True):
        steps = np.arange(len(rows))
        for position, name in enumerate(table["swept"].unique()):
            style: dict[str, Any] = {
                "color": colour(position),
                "marker": "os^Dv<"[position],
                "markersize": 4,
            }
            axes.plot(steps, rows[f"error_{name}"], label=plain(name), **style)
        ticks = ["alone" if np.isinf(weight) else f"{weight:g}" for weight in rows["weight"]]
        axes.set_xticks(steps, ticks)
        axes.axvline(steps[rows["weight"] == weights[swept]][0], color="0.7", lw=0.7, zorder=0)
        axes.set(xlabel=f"weight of {plain(str(swept))}", ylabel="emulated error")
        axes.set_ylim(0, 1.05 * table.filter(regex="^error_").max(axis=None))
    all_axes[0].legend()
    caption = (
        "What a better fit to one data set costs the others, by the emulator. The grey line is "
        "the study's weight. Far from it, the emulator has fewer runs to go by."
    )
    return Plot("trade_off", "Trade-off between data sets", caption, figure, table)
