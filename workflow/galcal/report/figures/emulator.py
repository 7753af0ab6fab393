"""How well the emulator does."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from galcal.report.figures.curves import Described, draw_model, label_panel, rows_of, set_title
from galcal.report.figures.layout import columns_for, grid, legend_of_panels, panels
from galcal.report.figures.scales import set_ticks
from galcal.report.figures.style import Plot, colour
from galcal.report.results import Variant
from galcal.report.wording import TESTS, Summary

EXAMPLE_RANKS = (0, 0.33, 0.67, 1)
"""The test runs whose curves are drawn, from the best emulated to the worst."""
EXAMPLE_COLOURS = ("#332288", "#56B4E9", "#E69F00", "#CC79A7")
"""Unlike those that tell the tests apart."""


def plots(_: Summary, variant: Variant) -> Iterator[Plot]:
    if len(accuracy := variant.table("accuracy")):
        yield _accuracy(variant, accuracy)
    if variant.has("training") and len(training := variant.table("training")):
        yield _training(training)
    if "fiducial_emulated" in (fit := variant.table("fit")):
        yield _fiducial(variant, fit)


def _accuracy(variant: Variant, table: pd.DataFrame) -> Plot:
    datasets, first = variant.summary["datasets"], table["test"].iloc[0]
    places = [divmod(index, columns_for(len(datasets))) for index in range(len(datasets))]
    figure, all_axes = grid(
        [(2 * row + lower, column) for row, column in places for lower in (0, 1)]
    )
    misses = table[table["test"] == first]["miss_dex"].abs().groupby(table["run"]).mean()
    ranks = sorted({round(share * (len(misses) - 1)) for share in EXAMPLE_RANKS})
    examples = misses.sort_values().index[ranks]
    for upper, lower, data in zip(all_axes[::2], all_axes[1::2], datasets, strict=True):
        rows = rows_of(table, data)
        _against_simulated(upper, data, rows)
        _examples(lower, data, rows[rows["run"].isin(examples)], list(examples))
    all_axes[-1].plot([], color="0.3", label="simulated")
    all_axes[-1].plot([], color="0.3", linestyle="--", label="emulated")
    legend_of_panels(figure)
    caption = (
        "Above: every bin of runs that the emulator did not train on, with the mean absolute "
        f"error. Below: {len(examples)} of the {TESTS[first]}, from the best emulated (dark blue) "
        "to the worst (pink). An empty bin stands at its floor."
    )
    return Plot("emulator_accuracy", "Emulated against simulated", caption, figure, table)


def _against_simulated(axes: Axes, data: Described, table: pd.DataFrame) -> None:
    log, errors = data["scale"] is None, []
    for position, test in enumerate(TESTS):
        if len(rows := table[table["test"] == test]):
            values = rows[["simulated", "emulated"]].to_numpy().T
            style: dict[str, Any] = {"color": colour(position), "markersize": 3, "alpha": 0.6}
            style |= {"label": TESTS[test], "rasterized": len(rows) > 1000}
            axes.plot(*(np.log10(values) if log else values), ".x+."[position], **style)
            errors.append(f"{test}: {rows['miss_dex'].abs().mean():.3f}" + " dex" * log)
    axes.text(0.04, 0.96, "\n".join(errors), transform=axes.transAxes, va="top", fontsize="small")
    ends = min(axes.get_xlim() + axes.get_ylim()), max(axes.get_xlim() + axes.get_ylim())
    axes.plot(ends, ends, color="0.3", linewidth=0.7)
    name = "log₁₀ y" if log else "y"
    axes.set(xlabel=f"simulated {name}", ylabel=f"emulated {name}", xlim=ends, ylim=ends)
    for side in "xy":
        set_ticks(axes, side, log=False)
    set_title(axes, data["axes"]["title"])


def _examples(axes: Axes, data: Described, table: pd.DataFrame, runs: list[int]) -> None:
    for position, run in enumerate(runs):
        rows, style = table[table["run"] == run], {"color": EXAMPLE_COLOURS[position], "lw": 1}
        draw_model(axes, data, rows["x"], rows["simulated"], **style)
        draw_model(axes, data, rows["x"], rows["emulated"], linestyle="--", **style)
    axes.update_datalim([(x, 1) for x in data["x"]], updatey=False)
    label_panel(axes, data, table["simulated"] if len(table) else pd.Series([1.0]))
    axes.set_title("")


def _training(table: pd.DataFrame) -> Plot:
    figure, (axes,) = panels(1)
    for _, rows in table.groupby("member"):
        for position, column in enumerate(("loss", "validation_loss")):
            label = "validation" if position else "training"
            axes.plot(rows["epoch"] + 1, rows[column], color=colour(position), lw=0.8, label=label)
    axes.set(xlabel="epoch", ylabel="mean absolute error [dex]")
    set_ticks(axes, "y", log=bool(table["loss"].min() > 0))
    legend_of_panels(figure)
    return Plot("training", "Training curves", "A pair of lines for each network.", figure, table)


def _fiducial(variant: Variant, table: pd.DataFrame) -> Plot:
    datasets = variant.summary["datasets"]
    figure, all_axes = panels(len(datasets))
    for axes, data in zip(all_axes, datasets, strict=True):
        rows = rows_of(table, data)
        x, y, sigma = rows["x"], rows["fiducial_emulated"], rows["fiducial_sigma_dex"]
        band = [y + data["scale"] * s if data["scale"] else y * 10**s for s in (-sigma, sigma)]
        axes.fill_between(x, *band, color=colour(1), alpha=0.2, linewidth=0)
        draw_model(axes, data, x, y, color=colour(1), label="emulated, ±1σ")
        draw_model(axes, data, x, rows["fiducial"], color="black", ls="--", label="simulated")
        label_panel(axes, data, y)
    legend_of_panels(figure)
    columns = ["dataset", "x", "fiducial", "fiducial_emulated", "fiducial_sigma_dex"]
    caption = "A test of the emulator: the fiducial model is not among the training runs."
    return Plot("fiducial", "The fiducial model, emulated", caption, figure, table[columns])


def learning_plot(table: pd.DataFrame) -> Plot:
    figure, all_axes = panels(table["curve"].nunique())
    across = {"runs": "runs", "architecture": "recipe", "members": "members"}
    labels = {"runs": "training runs", "recipe": "recipe", "members": "networks in the ensemble"}
    for axes, (curve, rows) in zip(all_axes, table.groupby("curve", sort=False), strict=True):
        column = across.get(str(curve), "members")
        style = "o" if column == "recipe" else "o-"
        axes.plot(rows[column], rows["error"], style, color=colour(0))
        axes.set(xlabel=labels[column], ylabel="hold-out error [dex]")
        axes.set_ylim(0, 1.15 * rows["error"].max())
        axes.set_xticks(rows[column])
        axes.margins(x=0.15)
    return Plot("learning_curves", "Learning curves", "", figure, table)


def validation_plot(table: pd.DataFrame) -> Plot:
    figure, (axes,) = panels(1)
    ends = table["low"], table["high"]
    axes.fill_between(table["run"], *ends, color=colour(0), alpha=0.25, lw=0, label="range")
    axes.plot(table["run"], table["median"], color=colour(0), label="median")
    axes.plot(table["run"], table["mcmc_minimum"], "--", color="0.3", label="minimum found by MCMC")
    axes.set(xlabel="evaluations of the emulator", ylabel="best emulated objective")
    set_ticks(axes, "y", log=bool(table["low"].min() > 0))
    legend_of_panels(figure)
    return Plot("validation", "The optimiser on the emulator", "", figure, table)
