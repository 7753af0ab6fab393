"""One colour-blind-safe style, and how a figure is saved with its numbers."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator

from galcal.campaign.study import FigureSettings
from galcal.files import atomic
from galcal.report.cells import has_symbol, symbol
from galcal.report.export import write_csv

# Okabe & Ito (2008), without the yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
PANEL_INCHES = (3.2, 2.9)


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    figure: Figure
    table: pd.DataFrame


@contextmanager
def styled(settings: FigureSettings) -> Iterator[None]:
    style: dict[Any, Any] = {
        "font.size": settings.font_size,
        "axes.titlesize": "medium",
        "legend.fontsize": "small",
        "legend.frameon": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "xtick.direction": "in",
        "ytick.direction": "in",
        "xtick.top": True,
        "ytick.right": True,
        "savefig.dpi": settings.dpi,
        "pdf.fonttype": 42,
    }
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def plain(text: str) -> str:
    """Users' text, which Matplotlib must not read as mathematics or as a hidden label."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def parameter_label(parameter: Mapping[str, Any], *, with_unit: bool = True) -> str:
    if parameter["label"] or not has_symbol(parameter):
        return plain(parameter["label"] or parameter["name"])
    return symbol(parameter, with_unit=with_unit).tex


def panels(
    count: int, columns: int = 3, height: float = PANEL_INCHES[1]
) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    size = (max(4.6, PANEL_INCHES[0] * columns), height * rows + 0.3)
    figure = Figure(figsize=size, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def log_y(axes: Axes) -> None:
    """A logarithmic y axis; under two decades, it is labelled in plain numbers. Call it last."""
    axes.set_yscale("log", nonpositive="clip")
    low, high = axes.get_ylim()
    if high / low < 100 and 1e-3 < high < 1e5:
        axes.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5)) if high / low > 8 else MaxNLocator(6)
        )
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")


def save(plot: Plot, credit: str, figures: Path, tables: Path) -> None:
    """`credit` names the simulator, and stands on every figure."""
    plot.figure.suptitle(plain(credit), x=0.995, ha="right", fontsize="small", color="0.35")
    with atomic(figures / f"{plot.name}.png") as temporary:
        plot.figure.savefig(temporary, format="png")
    plot.figure.set_layout_engine("none")
    with atomic(figures / f"{plot.name}.pdf") as temporary:
        plot.figure.savefig(temporary, format="pdf", metadata={"CreationDate": None})
    write_csv(plot.table, tables / f"{plot.name}.csv")
