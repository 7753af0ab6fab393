"""The best fits of all variants against the data, and the search that found them."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from galcal.report.figures.curves import (
    Described,
    draw_data,
    draw_model,
    draw_range,
    label_panel,
    name_data,
    range_label,
    rows_of,
    set_title,
)
from galcal.report.figures.labels import plain
from galcal.report.figures.layout import legend_of_panels, panels
from galcal.report.figures.scales import set_ticks
from galcal.report.figures.style import Plot, colour, line_style
from galcal.report.results import Results
from galcal.report.wording import fiducial_name

_FIDUCIAL: dict[str, Any] = {"color": "0.3", "linestyle": "--", "linewidth": 1}


def plots(results: Results) -> Iterator[Plot]:
    datasets, comparisons = results.summary["datasets"], results.summary["comparisons"]
    yield _best_fit(results)
    yield _progress(results)
    fitted = {data["panel"]: data for data in datasets if data["panel"]}
    groups: dict[str, list[Described]] = {}
    for data in comparisons:
        groups.setdefault(data["panel"] or data["name"], []).append(data)
    if rivals := [[fitted[key], *groups.pop(key)] for key in fitted if key in groups]:
        yield _data_against_data(results, rivals)
    if groups:
        table = _stacked(results, "comparisons")
        figure = _against_data(results, table, list(groups.values()))
        caption = "The same real runs against data that they were not fitted to."
        yield Plot("predictions", "Predictions", caption, figure, table)


def _best_fit(results: Results) -> Plot:
    table, datasets = _stacked(results, "fit"), results.summary["datasets"]
    caption = "The best real run against the fitted data."
    if any(data["caveat"] for data in datasets):
        caption += " Open symbols are substitute or derived data."
    if table["limit"].any():
        caption += " Arrows are limits."
    if "best_with_nuisance" in table:
        caption += " Only the dotted curves include the nuisance parameters."
    if results.has("redshifts"):
        nearer = _stacked(results, "redshifts")
        starts = nearer["dataset"].map({data["name"]: data["x"][0] for data in datasets})
        nearer = nearer[nearer["x_high"] < starts].drop(columns=["x_low", "x_high"])
        table = pd.concat([nearer, table], ignore_index=True)[table.columns]
        caption += " p(z) has unit area over the data, which begin at the dotted line."
    figure = _against_data(results, table, [[data] for data in datasets])
    return Plot("best_fit", "Best fit", caption, figure, table)


def _stacked(results: Results, table: str) -> pd.DataFrame:
    tables = {name: variant.table(table) for name, variant in results.variants.items()}
    return pd.concat(tables, names=["variant"]).reset_index(level=0).reset_index(drop=True)


def _against_data(results: Results, table: pd.DataFrame, groups: list[list[Described]]) -> Figure:
    figure, all_axes = panels(len(groups))
    by_variant = [table[table["variant"] == name] for name in results.variants]
    for axes, group in zip(all_axes, groups, strict=True):
        widest = max(group, key=lambda data: data["x"][-1] - data["x"][0])
        _draw_models(axes, results, widest, [rows_of(own, widest) for own in by_variant])
        parts = [rows_of(by_variant[0], data).dropna(subset="observed") for data in group]
        if len(parts[0]) < len(rows := rows_of(by_variant[0], group[0])):
            edge = rows["x"].rolling(2).mean().iloc[len(rows) - len(parts[0])]
            axes.axvline(edge, color="0.6", linestyle=":", linewidth=0.8)
            axes.set_xlim(left=0)
        _draw_group(axes, group, parts)
    labels = (
        range_label(results.summary, variant.summary, own["median"])
        for variant, own in zip(results.variants.values(), by_variant, strict=True)
    )
    for label in dict.fromkeys(labels):
        shade = colour(0) if len(by_variant) == 1 else "0.3"
        all_axes[-1].plot([], color=shade, alpha=0.25, linewidth=6, label=label)
    legend_of_panels(figure)
    return figure


def _draw_group(axes: Axes, group: list[Described], parts: list[pd.DataFrame]) -> None:
    pairs = enumerate(zip(group, parts, strict=True))
    handles = [draw_data(axes, data, rows, position) for position, (data, rows) in pairs]
    label_panel(axes, group[0], pd.concat(parts)["observed"])
    if len(group) > 1:
        set_title(axes, group[0]["shared_title"])
    name_data(axes, handles, group)


def _draw_models(axes: Axes, results: Results, data: Described, own: list[pd.DataFrame]) -> None:
    single = len(own) == 1
    for position, (variant, rows) in enumerate(zip(results.variants.values(), own, strict=True)):
        label = "Best fit" if single else plain(variant.summary["label"])
        draw_range(axes, rows["x"], rows, colour(position))
        draw_model(axes, data, rows["x"], rows["best"], label=label, **line_style(position))
        if "best_with_nuisance" in rows:
            moved = rows["best_with_nuisance"]
            if not moved.round(12).equals(rows["best"].round(12)):
                label = f"{label}, with nuisance parameters"
                style = {"color": colour(position), "linestyle": ":", "label": label}
                draw_model(axes, data, rows["x"], moved, **style)
    rows = own[0]
    if single and "best_emulated" in rows:
        emulated = rows["best_emulated"].where(rows["best"] != 0)
        thin = {"color": colour(1), "linestyle": (0, (4, 2)), "linewidth": 0.9}
        draw_model(axes, data, rows["x"], emulated, label="Best fit, emulated", **thin)
    label = fiducial_name(results.summary)
    draw_model(axes, data, rows["x"], rows["fiducial"], label=label, **_FIDUCIAL)


def _data_against_data(results: Results, groups: list[list[Described]]) -> Plot:
    figure, all_axes = panels(len(groups))
    fit, others, shown = results.table("fit"), results.table("comparisons"), []
    for axes, group in zip(all_axes, groups, strict=True):
        parts = [rows_of(others if i else fit, data) for i, data in enumerate(group)]
        for position, rows in enumerate(parts):
            axes.plot(rows["x"], rows["observed"], color=colour(position), linewidth=1)
        _draw_group(axes, group, parts)
        shown += parts
    columns = ["dataset", "x", "observed", "observed_low", "observed_high", "limit"]
    caption = "The fitted data, first in the legend, beside other measurements of the same thing."
    return Plot("measurements", "Other measurements", caption, figure, pd.concat(shown)[columns])


def _progress(results: Results) -> Plot:
    figure, (axes,) = panels(1)
    several, table = len(results.variants) > 1, _stacked(results, "progress")
    for position, (name, variant) in enumerate(results.variants.items()):
        rows, style = table[table["variant"] == name], line_style(position)
        label = plain(variant.summary["label"]) if several else "Best so far"
        dots: dict[str, Any] = style | {
            "linestyle": "",
            "marker": ".",
            "rasterized": len(rows) > 1000,
        }
        axes.plot(rows["run"], rows["objective"], alpha=0.3, markersize=3, **dots)
        axes.step(rows["run"], rows["best_so_far"], where="post", label=label, **style)
    if fiducial := results.summary["fiducial"]:
        axes.axhline(fiducial["objective"], label=fiducial_name(results.summary), **_FIDUCIAL)
    axes.set(xlabel="full model runs", ylabel="objective")
    set_ticks(axes, "y", log=bool(table["objective"].min() > 0))
    legend_of_panels(figure)
    caption = "The objective of every full run with the usual seed, and the best so far."
    if several:
        caption += " Each variant has its own weights, and the fiducial model the first's."
    return Plot("progress", "Progress of the search", caption, figure, table)
