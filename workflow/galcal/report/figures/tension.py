"""How the data sets pull against each other."""

from collections.abc import Iterator

import numpy as np

from galcal.report.figures.curves import draw_data, draw_model, label_panel, rows_of
from galcal.report.figures.labels import plain, wrapped
from galcal.report.figures.layout import legend_of_panels, panels, room
from galcal.report.figures.scales import set_ticks
from galcal.report.figures.style import Plot, colour
from galcal.report.results import Variant
from galcal.report.wording import Summary


def plots(_: Summary, variant: Variant) -> Iterator[Plot]:
    if len(variant.table("tension_curves")):
        lacking = int(variant.table("tension").iloc[:, 2].isna().sum())
        rest = f" {lacking} fits lie where the emulator is untested, and are left out."
        yield _weight_sweep(variant, rest * bool(lacking))
        yield _trade_off(variant, rest * bool(lacking))


def _weight_sweep(variant: Variant, rest: str) -> Plot:
    table, fit = variant.table("tension_curves"), variant.table("fit")
    datasets, swept = variant.summary["datasets"], table["swept"].iloc[0]
    figure, all_axes = panels(len(datasets))
    for axes, data in zip(all_axes, datasets, strict=True):
        own, observed = rows_of(table, data), rows_of(fit, data)
        draw_data(axes, data, observed)
        sweep = own[(own["swept"] == swept) & np.isfinite(own["weight"])]
        for position, (weight, rows) in enumerate(sweep.groupby("weight")):
            style = {"color": colour(position), "label": f"{plain(swept)} weight {weight:g}"}
            draw_model(axes, data, rows["x"], rows["emulated"], linewidth=1, **style)
        alone = own[(own["swept"] == data["name"]) & np.isinf(own["weight"])]
        style = {"color": "black", "linestyle": ":", "label": "this data set alone"}
        draw_model(axes, data, alone["x"], alone["emulated"], **style)
        label_panel(axes, data, observed["observed"])
    legend_of_panels(figure)
    caption = f"Emulated best fits as one weight changes, and to each data set alone.{rest}"
    return Plot("weights", "Changing the weights", caption, figure, table, "Emulated")


def _trade_off(variant: Variant, rest: str) -> Plot:
    table = variant.table("tension")
    weights = {data["name"]: data["weight"] for data in variant.summary["datasets"]}
    sweeps, names = table.groupby("swept", sort=False), table["swept"].unique()
    figure, all_axes = panels(len(sweeps))
    highest = max((table[f"error_{name}"] + table[f"sigma_{name}"]).max() for name in names)
    for axes, (swept, rows) in zip(all_axes, sweeps, strict=True):
        steps = np.arange(len(rows))
        for position, name in enumerate(names):
            x = steps + 0.05 * (position - (len(names) - 1) / 2)
            error, sigma, shade = rows[f"error_{name}"], rows[f"sigma_{name}"], colour(position)
            axes.vlines(x, error - sigma, error + sigma, color=shade, linewidth=0.7)
            axes.plot(x, error, color=shade, marker="os^Dv<"[position], ms=4, label=plain(name))
        axes.set_xticks(steps, ["alone" if np.isinf(w) else f"{w:g}" for w in rows["weight"]])
        axes.axvline(steps[np.isclose(rows["weight"], weights[swept])][0], color="0.8", zorder=0)
        axes.set_xlabel(wrapped(f"weight of {plain(str(swept))}", room(axes)[0], 1))
        axes.set(ylabel="emulated error", xlim=(-0.4, len(rows) - 0.6), ylim=(0, 1.05 * highest))
        set_ticks(axes, "y", log=False)
    legend_of_panels(figure)
    caption = (
        "What a better fit to one data set costs the others. Bars are the emulator's mean error "
        f"in a bin, and the grey line is the study's weight.{rest}"
    )
    return Plot("trade_off", "Trade-off between data sets", caption, figure, table, "Emulated")
