"""The best fits of all variants against the data, and the search that found them."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from galcal.problem.statistics.quantities import STATISTICS
from galcal.report.figures.curves import (
    Described,
    draw_data,
    draw_model,
    label_panel,
    rows_of,
    title_of,
)
from galcal.report.figures.style import Plot, colour, log_y, panels, plain
from galcal.report.results import Results

_COUNTS = {name for name, statistic in STATISTICS.items() if statistic.kind == "counts"}


def study_plots(results: Results) -> Iterator[Plot]:
    datasets, comparisons = results.summary["datasets"], results.summary["comparisons"]
    figure = _against_data(results, "fit", [[data] for data in datasets])
    yield Plot(
        "best_fit",
        "Best fit",
        "The best real run against the fitted data. Shading spans the confirmed models. Open "
        "symbols are substitute or derived data.",
        figure,
        stacked(results, "fit"),
    )
    yield _progress(results)
    fitted = {data["statistic"]: data for data in datasets if data["statistic"]}
    groups: dict[str, list[Described]] = {}
    for data in comparisons:
        groups.setdefault(data["statistic"] or data["name"], []).append(data)
    if rivals := [[fitted[key], *groups.pop(key)] for key in fitted if key in groups]:
        yield _data_against_data(results, rivals)
    if groups:
        yield Plot(
            "predictions",
            "Predictions",
            "The same real runs against data that they were not fitted to.",
            _against_data(results, "comparisons", list(groups.values())),
            stacked(results, "comparisons"),
        )


def stacked(results: Results, table: str) -> pd.DataFrame:
    tables = {name: variant.table(table) for name, variant in results.variants.items()}
    return pd.concat(tables, names=["variant"]).reset_index(level=0).reset_index(drop=True)


def _group_title(group: list[Described]) -> str:
    statistic = STATISTICS.get(group[0]["statistic"])
    return statistic.title if statistic and len(group) > 1 else title_of(group[0])


def _against_data(results: Results, name: str, groups: list[list[Described]]) -> Figure:
    figure, all_axes = panels(len(groups))
    tables = [variant.table(name) for variant in results.variants.values()]
    labels = [plain(variant.summary["label"]) for variant in results.variants.values()]
    for axes, group in zip(all_axes, groups, strict=True):
        for position, data in enumerate(group):
            draw_data(axes, data, rows_of(tables[0], data), position)
        axes.legend(loc="lower left" if group[0]["statistic"] in _COUNTS else "best")
        widest = max(group, key=lambda data: abs(data["x"][-1] - data["x"][0]))
        _draw_models(
            axes, [rows_of(t, widest) for t in tables], labels if len(labels) > 1 else ["Best fit"]
        )
        rows = pd.concat([rows_of(tables[0], data) for data in group])
        label_panel(axes, group[0], rows, _group_title(group))
    models = [line for line in all_axes[0].lines if not str(line.get_label()).startswith("_")]
    figure.legend(handles=models, loc="outside lower center", ncols=min(len(models), 4))
    return figure


def _draw_models(axes: Axes, variants: list[pd.DataFrame], labels: list[str]) -> None:
    for position, (rows, label) in enumerate(zip(variants, labels, strict=True)):
        shade = colour(position)
        axes.fill_between(rows["x"], rows["low"], rows["high"], color=shade, alpha=0.2, linewidth=0)
        draw_model(axes, rows["x"], rows["best"], color=shade, label=label)
    if "fiducial" in (rows := variants[0]) and rows["fiducial"].notna().any():
        style = {"color": "0.3", "linestyle": "--", "linewidth": 1}
        draw_model(axes, rows["x"], rows["fiducial"], label="Fiducial model", **style)


def _data_against_data(results: Results, groups: list[list[Described]]) -> Plot:
    figure, all_axes = panels(len(groups))
    fit, others, shown = results.table("fit"), results.table("comparisons"), []
    for axes, group in zip(all_axes, groups, strict=True):
        parts = [rows_of(others if i else fit, data) for i, data in enumerate(group)]
        for position, (data, rows) in enumerate(zip(group, parts, strict=True)):
            draw_data(axes, data, rows, position)
            axes.plot(rows["x"], rows["observed"], color=colour(position), linewidth=1)
        label_panel(axes, group[0], pd.concat(parts), _group_title(group))
        axes.legend()
        shown += parts
    table = pd.concat(shown)[["dataset", "x", "observed", "observed_low", "observed_high"]]
    caption = (
        "The fitted data (first in the legend) beside other measurements of the same statistic."
    )
    return Plot("measurements", "Other measurements", caption, figure, table)


def _progress(results: Results) -> Plot:
    figure, (axes,) = panels(1, height=3.2)
    several = len(results.variants) > 1
    for position, variant in enumerate(results.variants.values()):
        rows, shade = variant.table("progress"), colour(position)
        label = plain(variant.summary["label"]) if several else "Best so far"
        axes.plot(rows["run"], rows["objective"], ".", color=shade, alpha=0.3, markersize=3)
        axes.step(rows["run"], rows["best_so_far"], where="post", color=shade, label=label)
    if fiducial := results.summary["fiducial"]:
        axes.axhline(fiducial["objective"], color="0.3", linestyle="--", label="Fiducial model")
    axes.set(xlabel="model runs", ylabel="objective")
    log_y(axes)
    figure.legend(loc="outside lower center", ncols=2)
    caption = "The objective of every real run, and the best so far."
    if several:
        caption += (
            " Each variant is scored with its own weights, and the fiducial with the first's."
        )
    return Plot("progress", "Progress of the search", caption, figure, stacked(results, "progress"))
