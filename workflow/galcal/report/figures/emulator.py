"""How well the emulator does."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from galcal.report.figures.curves import draw_model, label_panel, rows_of, title_of
from galcal.report.figures.style import Plot, colour, log_y, panels
from galcal.report.results import Variant

TESTS = {
    "holdout": "hold-out runs",
    "confirm": "confirmation runs",
    "verify": "verification runs",
    "latest": "last fifth of the runs",
}


def emulator_plots(variant: Variant) -> Iterator[Plot]:
    if len(accuracy := variant.table("accuracy")):
        yield _accuracy(variant, accuracy)
    if variant.has("training") and len(variant.table("training")):
        yield _training(variant.table("training"))
    if "fiducial_emulated" in (fit := variant.table("fit")):
        yield _fiducial(variant, fit)


def _accuracy(variant: Variant, table: pd.DataFrame) -> Plot:
    datasets = variant.summary["datasets"]
    figure, all_axes = panels(len(datasets))
    for axes, data in zip(all_axes, datasets, strict=True):
        for position, (test, rows) in enumerate(rows_of(table, data).groupby("test", sort=False)):
            true, emulated = np.log10(rows["simulated"]), np.log10(rows["emulated"])
            label = f"{TESTS[str(test)]}: {np.abs(true - emulated).mean():.3f} dex"
            style: dict[str, Any] = {
                "color": colour(position),
                "markersize": 3,
                "alpha": 0.6,
                "rasterized": True,
            }
            axes.plot(true, emulated, ".x+"[position], label=label, **style)
        middle = sum(axes.get_xlim()) / 2
        axes.axline((middle, middle), slope=1, color="0.3", linewidth=0.7)
        axes.set(xlabel=r"simulated $\log_{10}y$", ylabel=r"emulated $\log_{10}y$")
        axes.set_title(title_of(data))
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="upper left", handletextpad=0)
    caption = (
        "Every bin of runs that the emulator did not train on, with the mean absolute error. "
        "An empty bin stands at its floor. y has the units of the best-fit figure."
    )
    return Plot("emulator_accuracy", "Emulated against simulated", caption, figure, table)


def _training(table: pd.DataFrame) -> Plot:
    figure, (axes,) = panels(1)
    for member, rows in table.groupby("member"):
        for position, (column, label) in enumerate(
            {"loss": "training", "validation_loss": "validation"}.items()
        ):
            shown = label if member == 0 else None
            axes.plot(rows["epoch"] + 1, rows[column], color=colour(position), lw=0.8, label=shown)
    axes.set(xlabel="epoch", ylabel="mean absolute error [dex]")
    log_y(axes)
    axes.legend()
    return Plot("training", "Training curves", "A pair of lines for each network.", figure, table)


def _fiducial(variant: Variant, table: pd.DataFrame) -> Plot:
    datasets = variant.summary["datasets"]
    figure, all_axes = panels(len(datasets))
    for axes, data in zip(all_axes, datasets, strict=True):
        rows = rows_of(table, data)
        x, y, spread = rows["x"], rows["fiducial_emulated"], 10 ** rows["fiducial_sigma_dex"]
        axes.fill_between(x, y / spread, y * spread, color=colour(1), alpha=0.2, linewidth=0)
        draw_model(axes, x, y, color=colour(1), label=r"emulated, $\pm1\sigma$")
        draw_model(axes, x, rows["fiducial"], color="black", linestyle="--", label="simulated")
        label_panel(axes, data, rows)
    all_axes[0].legend()
    columns = ["dataset", "x", "fiducial", "fiducial_emulated", "fiducial_sigma_dex"]
    caption = "The fiducial model is not among the training runs."
    return Plot("fiducial", "The fiducial model, emulated", caption, figure, table[columns])


def learning_plot(table: pd.DataFrame) -> Plot:
    figure, all_axes = panels(table["curve"].nunique())
    across = {"runs": "runs", "architecture": "recipe", "members": "members"}
    labels = {"runs": "training runs", "recipe": "recipe", "members": "networks in the ensemble"}
    for axes, (curve, rows) in zip(all_axes, table.groupby("curve", sort=False), strict=True):
        column = across.get(str(curve), "members")
        axes.plot(rows[column], rows["error"], "o" if column == "recipe" else "o-")
        axes.set(
            xlabel=labels[column],
            ylabel="hold-out error [dex]",
            ylim=(0, 1.15 * rows["error"].max()),
        )
        axes.set_xticks(rows[column])
        axes.margins(x=0.15)
    return Plot("learning_curves", "Learning curves", "", figure, table)


def validation_plot(table: pd.DataFrame) -> Plot:
    figure, (axes,) = panels(1)
    axes.fill_between(table["run"], table["low"], table["high"], alpha=0.25, label="range")
    axes.plot(table["run"], table["median"], label="median")
    axes.plot(table["run"], table["mcmc_minimum"], "--", color="0.3", label="minimum found by MCMC")
    axes.set(xlabel="evaluations of the emulator", ylabel="best emulated objective")
    log_y(axes)
    axes.legend()
    return Plot("validation", "The optimiser on the emulator", "", figure, table)
