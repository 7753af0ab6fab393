"""Where panels go. Sizes are in inches at a 9-point font, and grow with it.

Places are fixed beforehand, since measuring every label would draw each figure twice more.
"""

import math
from collections.abc import Mapping, Sequence

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from galcal.report.figures.labels import length, wrapped

PANEL = (2.5, 2.1)
"""The frame alone."""
GAP = (0.88, 0.85)
"""Between frames: room for a panel's labels, and its neighbour's title."""
CHARACTER = 0.068
LINE = 0.17
"""The usual width of a character, and the height of a line of a legend."""
FEW_PANELS = (3, 12)
"""Up to the second number of panels stand in the first number of columns; more make a square."""


def scale() -> float:
    return float(mpl.rcParams["font.size"]) / 9


def characters(inches: float) -> int:
    """How many fit across this much of the figure as it is printed."""
    return int(inches / (CHARACTER * scale()))


def columns_for(count: int) -> int:
    if count <= FEW_PANELS[1]:
        return 2 if count == 4 else min(count, FEW_PANELS[0])
    return math.ceil(math.sqrt(count) * 0.9)


def grid(
    places: Sequence[tuple[int, int]],
    panel: tuple[float, float] = PANEL,
    gap: tuple[float, float] = GAP,
    left: float = GAP[0],
) -> tuple[Figure, list[Axes]]:
    """A panel at each (row, column)."""
    rows, columns = (max(side) + 1 for side in zip(*places, strict=True))
    if columns == 1 and panel == PANEL:
        panel = 3.6, 2.6
    step, (right, top, bottom) = (panel[0] + gap[0], panel[1] + gap[1]), (0.33, 0.38, 0.52)
    width, height = (
        left + columns * step[0] - gap[0] + right,
        top + rows * step[1] - gap[1] + bottom,
    )
    figure = Figure(figsize=(width * scale(), height * scale()))
    size = panel[0] / width, panel[1] / height
    corners = [(left + c * step[0], height - top - panel[1] - r * step[1]) for r, c in places]
    return figure, [figure.add_axes((x / width, y / height, *size)) for x, y in corners]


def panels(count: int) -> tuple[Figure, list[Axes]]:
    return grid([divmod(index, columns_for(count)) for index in range(count)])


def room(axes: Axes) -> tuple[int, int]:
    """The characters that fit along a panel's width and height."""
    box = axes.get_position().size * axes.figure.get_size_inches()  # type: ignore[union-attr]
    return characters(box[0] + 0.25), characters(box[1] + 0.25)


def grow(figure: Figure, *, top: float = 0, bottom: float = 0) -> None:
    """Add printed inches, leaving the panels as they are."""
    old = figure.get_figheight()
    new = old + top + bottom
    figure.set_figheight(new)
    for axes in figure.axes:
        x, y, width, height = axes.get_position().bounds
        axes.set_position((x, (y * old + bottom) / new, width, height * old / new))


def legend_below(figure: Figure, entries: Mapping[str, Artist]) -> None:
    across = characters(figure.get_figwidth() * 1.15)
    labels = [wrapped(label, across - 10, 1) for label in entries]
    columns = max(1, min(len(labels), across // (8 + max(map(length, labels), default=0))))
    grow(figure, bottom=(0.05 + LINE * math.ceil(len(labels) / columns)) * scale())
    figure.legend(list(entries.values()), labels, loc="lower center", ncols=columns)


def legend_of_panels(figure: Figure) -> None:
    """One entry for each label in any panel."""
    found = (axes.get_legend_handles_labels() for axes in figure.axes)
    legend_below(
        figure, {k: v for handles, labels in found for k, v in zip(labels, handles, strict=True)}
    )


def colour_bar_below(figure: Figure, shades: ScalarMappable, label: str) -> None:
    grow(figure, bottom=0.6 * scale())
    width, height = figure.get_size_inches() / scale()
    axes = figure.add_axes((0.5 - 1.2 / width, 0.42 / height, 2.4 / width, 0.1 / height))
    figure.colorbar(shades, cax=axes, orientation="horizontal", label=label)
