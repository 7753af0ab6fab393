"""Draw one family of figures, each of which is a module with a function `plots`."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import Any

from galcal.campaign.products import STUDY_FAMILY, Products
from galcal.report.figures.style import Plot, notice, save
from galcal.report.results import Results

RESULT_FAMILIES = (STUDY_FAMILY, "posterior", "forecasts")
"""The others are diagnostics."""
NO_RUNS = "This variant has no runs of the kind that the figure needs."


def draw_family(results: Results, products: Products, family: str) -> list[dict[str, Any]]:
    """Every figure that the workflow expects is saved. Returns the captions of those drawn."""
    credit, owed, shown = results.summary["credit"], set(products.figures[family]), []
    folders = results.root / "figures", results.root / "tables"
    for plot, variant in _plots(results, products, family):
        if plot.name in owed:
            owed.remove(plot.name)
            several = variant is not None and products.prefix(variant)
            label = results.summary["variants"][variant]["label"] if several else None
            save(plot, f"{label} · {credit}" if label else credit, *folders)
            words = {"title": plot.title, "caption": plot.caption, "variant": variant}
            shown.append({"name": plot.name, "family": family} | words)
    names, variants = products.figures[family], list(results.summary["variants"].values())
    for position, name in enumerate(names):
        if name in owed:
            whose = variants[position * len(variants) // len(names)]
            why = whose["withheld"].get(family, NO_RUNS)
            save(notice(name, f"Not shown. {why}"), credit, *folders)
    return shown


def _plots(results: Results, products: Products, family: str) -> Iterator[tuple[Plot, str | None]]:
    plots = import_module(f"{__package__}.{family}").plots
    if family == STUDY_FAMILY:
        yield from ((plot, None) for plot in plots(results))
        return
    for name, variant in results.variants.items():
        for plot in plots(results.summary, variant):
            yield replace(plot, name=products.prefix(name) + plot.name), name
