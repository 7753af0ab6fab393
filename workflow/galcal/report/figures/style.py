"""One colour-blind-safe style, and how a figure is saved with its numbers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from galcal.campaign.study import FigureSettings
from galcal.files import atomic
from galcal.report.export import write_csv
from galcal.report.figures.labels import plain, wrapped
from galcal.report.figures.layout import characters, grow, scale

# Okabe & Ito (2008), without the yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
MOST_PIXELS = 30e6
"""A very large figure is saved at a lower resolution, which bounds the memory."""


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    figure: Figure
    table: pd.DataFrame
    remark: str = ""
    """Written on the figure itself, so that it goes wherever the figure does."""


@contextmanager
def styled(settings: FigureSettings, *, truetype: bool = True) -> Iterator[None]:
    """Some publishers ask for TrueType fonts, but embedding them doubles the cost of a figure."""
    style: dict[Any, Any] = {
        "font.size": settings.font_size,
        "axes.titlesize": "medium",
        "axes.titley": 1.0,
        "axes.formatter.limits": (-3, 5),
        "legend.fontsize": "small",
        "legend.frameon": False,
        "xtick.direction": "in",
        "ytick.direction": "in",
        "xtick.top": True,
        "ytick.right": True,
        "savefig.dpi": settings.dpi,
        "pdf.fonttype": 42 if truetype else 3,
    }
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def line_style(position: int) -> dict[str, Any]:
    """Dashes tell lines apart once the colours run out."""
    return {"color": colour(position), "linestyle": DASHES[position // len(COLOURS) % len(DASHES)]}


def notice(name: str, text: str) -> Plot:
    """Stands in for a figure that cannot be drawn, and says why."""
    figure = Figure(figsize=(5 * scale(), 1.2 * scale()))
    figure.text(0.03, 0.5, wrapped(plain(text), characters(4.7 * scale()), 6), va="center")
    return Plot(name, "", text, figure, pd.DataFrame({"not_shown": [text]}))


def save(plot: Plot, credit: str, figures: Path, tables: Path) -> None:
    """`credit` names the simulator, and stands on every figure."""
    figure = plot.figure
    words = " · ".join(filter(None, [plot.remark, credit]))
    text = wrapped(plain(words), characters(figure.get_figwidth() * 1.15), 3)
    grow(figure, top=(0.08 + 0.14 * len(text.splitlines())) * scale())
    width, height = figure.get_size_inches()
    corner = 1 - 0.08 / width, 1 - 0.06 / height
    figure.text(*corner, text, ha="right", va="top", fontsize="small", color="0.35")
    dpi = min(mpl.rcParams["savefig.dpi"], (MOST_PIXELS / (width * height)) ** 0.5)
    with atomic(figures / f"{plot.name}.png") as temporary:
        figure.savefig(temporary, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    with atomic(figures / f"{plot.name}.pdf") as temporary:
        figure.savefig(temporary, format="pdf", dpi=dpi, metadata={"CreationDate": None})
    write_csv(plot.table, tables / f"{plot.name}.csv")
