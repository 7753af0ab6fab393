"""A triangle of panels, drawn on one pair of axes: hundreds of their own would take minutes."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import contourpy
import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from scipy.ndimage import gaussian_filter

from galcal.arrays import Array
from galcal.report.figures.labels import length, parameter_label
from galcal.report.figures.layout import CHARACTER, scale
from galcal.report.figures.scales import tick_labels, tick_values
from galcal.report.figures.style import colour

FRAME = 0.94
"""Of the step from one panel to the next."""
BINS, SMOOTHINGS = 32, (1.0, 2.0, 4.0, 8.0)
"""The second are widths of a Gaussian in bins, from which each panel takes one for each axis."""
LEVELS = {0.95: 0.25, 0.68: 0.6}
"""The shares of the posterior that are enclosed, and the opacity of each region."""
TAIL, MARGIN = 0.002, 0.03
"""At each end: the share of the draws that a panel may leave out, and of its span that is added."""


class Corner:
    """Panel (column, row) has its lower left corner at (column, -row)."""

    def __init__(
        self,
        parameters: Sequence[Mapping[str, Any]],
        values: Array,
        best: Array,
        *,
        whole_ranges: bool = False,
    ) -> None:
        """`values` are (points, parameters)."""
        self._parameters, self._size = parameters, len(parameters)
        pairs = zip(parameters, values.T, best, strict=True)
        self._limits = [_limits(p, p["range"] if whole_ranges else own, b) for p, own, b in pairs]
        self._places = np.array([self._place(i, column) for i, column in enumerate(values.T)])
        self._lay_out()
        self._mark(np.array([self._place(i, value) for i, value in enumerate(best)]))

    def draw_density(self) -> None:
        rng, places = np.random.default_rng(0), self._places.copy()
        outlines = []
        for i, parameter in enumerate(self._parameters):
            edges = np.linspace(0, FRAME, BINS + 1)
            if parameter["integer"]:  # Each whole value is spread over its step.
                whole = np.round(self._value(i, places[i]))
                places[i] = self._place(i, whole + rng.uniform(-0.5, 0.5, len(whole)))
                if np.ptp(self._limits[i]) <= BINS:
                    edges = self._place(i, np.arange(self._limits[i][0], self._limits[i][1] + 0.5))
            heights = np.histogram(places[i], edges)[0] / np.diff(edges)
            steps = np.r_[0, heights.repeat(2), 0] * 0.9 * FRAME / heights.max()
            outlines.append(np.c_[edges.repeat(2) + i, steps - i])
        self._axes.add_collection(LineCollection(outlines, colors=colour(0), linewidths=1.1))
        regions = [
            _regions(places[column], places[row], column, -row)
            for column, row in combinations(range(self._size), 2)
        ]
        for level, alpha in enumerate(LEVELS.values()):
            paths = [path for panel in regions for path in panel[level]]
            style: dict[str, Any] = {"facecolors": colour(0), "alpha": alpha, "linewidths": 0}
            self._axes.add_collection(
                PathCollection(paths, transform=self._axes.transData, **style)
            )

    def draw_runs(self) -> None:
        """The points are real runs, the best first. The diagonal shows each one's rank."""
        places, rank = self._places[:, ::-1], np.linspace(0, 1, self._places.shape[1])
        points = [(places[i] + i, (0.9 - 0.85 * rank) * FRAME - i) for i in range(self._size)]
        points += [(places[c] + c, places[r] - r) for c, r in combinations(range(self._size), 2)]
        x, y = np.concatenate(points, axis=1)
        style: dict[str, Any] = {"cmap": "Blues", "vmin": -0.4, "vmax": 1, "linewidths": 0}
        shades = np.tile(rank**2, len(points))
        self._axes.scatter(x, y, 9, shades, rasterized=len(x) > 2000, **style)

    def _place(self, i: int, values: Array) -> Array:
        """Along a panel, from 0 to FRAME."""
        warp = np.log if self._parameters[i]["log"] else np.asarray
        low, high = warp(self._limits[i])
        return np.asarray(FRAME * (warp(values) - low) / (high - low))

    def _value(self, i: int, places: Array) -> Array:
        (low, high), share = self._limits[i], places / FRAME
        log = self._parameters[i]["log"]
        return np.asarray(low * (high / low) ** share if log else low + share * (high - low))

    def _lay_out(self) -> None:
        size, labels = self._size, list(map(parameter_label, self._parameters))
        step = 3.2 if size == 1 else float(np.clip(7.5 / size, 0.62, 1.7))
        ticks = [self._ticks(i, 3 if step < 1.2 else 4) for i in range(size)]
        numbers = 0.14 + CHARACTER * 0.95 * max(
            (len(t) for _, own in ticks for t in own), default=0
        )
        longest = CHARACTER * 1.1 * max(map(length, labels))
        upright = longest <= step
        left = 0.3 if size == 1 else numbers + 0.15 + (0.3 if upright else longest)
        bottom = numbers + 0.15 + (0.3 if upright else longest)
        width, height = left + size * step + 0.1, bottom + size * step
        self.figure = Figure(figsize=(width * scale(), height * scale()))
        self._axes = axes = self.figure.add_axes((0, 0, 1, 1), frameon=False)
        axes.set_axis_off()
        axes.set_xlim(-left / step, size + 0.1 / step)
        axes.set_ylim(1 - size - bottom / step, 1)
        base, pad, marks = 1 - size, 0.05 / step, []
        for i, (places, texts) in enumerate(ticks):
            for place, text in zip(places, texts, strict=True):
                small: dict[str, Any] = {"fontsize": "small", "ha": "right", "va": "center"}
                axes.text(i + place, base - pad, text, rotation=90, rotation_mode="anchor", **small)
                marks += [[(i + place, -r), (i + place, pad - r)] for r in range(i, size)]
                marks += [[(c, place - i), (c + pad, place - i)] for c in range(i)]
                if i:
                    axes.text(-pad, place - i, text, **small)
            turn = 0 if upright else 90
            axes.text(
                i + FRAME / 2,
                base - numbers / step,
                labels[i],
                ha="center",
                va="top",
                rotation=turn,
            )
            if i:
                at = -numbers / step, FRAME / 2 - i
                axes.text(*at, labels[i], ha="right", va="center", rotation=90 - turn)
        square = FRAME * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        marks += [np.add(square, (c, -r)).tolist() for r in range(size) for c in range(r + 1)]
        axes.add_collection(LineCollection(marks, colors="black", linewidths=0.6, zorder=3))

    def _ticks(self, i: int, most: int) -> tuple[Array, list[str]]:
        """Kept off the ends, where a neighbour's would meet them."""
        parameter, ends = self._parameters[i], self._value(i, FRAME * np.array([0.06, 0.94]))
        values = tick_values(*ends, log=parameter["log"], most=most, whole=parameter["integer"])
        return self._place(i, values), tick_labels(values)

    def _mark(self, best: Array) -> None:
        size = self._size
        lines = [
            [(c + best[c], -r), (c + best[c], FRAME - r)] for r in range(size) for c in range(r + 1)
        ]
        lines += [
            [(c, best[r] - r), (c + FRAME, best[r] - r)] for r in range(size) for c in range(r)
        ]
        self._axes.add_collection(LineCollection(lines, colors=colour(1), linewidths=0.6, zorder=2))


def _limits(parameter: Mapping[str, Any], values: Array, best: float) -> Array:
    low, high = np.quantile(values, [TAIL, 1 - TAIL], method="nearest")
    low, high = min(low, best), max(high, best)
    if not parameter["integer"]:  # Keeps the best fit's line off the frame.
        margin = MARGIN * (min(high - low, low) if parameter["log"] else high - low)
        low, high = np.clip([low - margin, high + margin], *parameter["range"])
    if parameter["integer"]:
        return np.array([low - 0.5, high + 0.5])
    return np.array([low, high] if high - low > 1e-9 * abs(high) else parameter["range"])


def _smoothed(counts: Array, widths: Sequence[float]) -> Array:
    """Shares of the whole, none of them zero."""
    density = gaussian_filter(counts, widths) + 0.01 / BINS
    return np.asarray(density / density.sum())


def _regions(x: Array, y: Array, left: float, bottom: float) -> list[list[Path]]:
    """For each of LEVELS, the outlines of the smallest region that holds that share."""
    halves = np.array_split(np.column_stack([y, x]), 2)
    first, second = (np.histogramdd(half, BINS, [(0, FRAME)] * 2)[0] for half in halves)

    def foresight(widths: Sequence[float]) -> float:
        """How well one half of the chains predicts the other. Flat directions favour width."""
        return float(np.sum(second * np.log(_smoothed(first, widths))))

    counts = first + second
    density = _smoothed(counts, max(product(SMOOTHINGS, repeat=2), key=foresight))
    # Levels count the draws themselves, so that smoothing does not widen the regions.
    order = np.argsort(-density, axis=None)
    enclosed = np.cumsum(counts.ravel()[order]) / len(x)
    centres = np.r_[0, (np.arange(BINS) + 0.5) * FRAME / BINS, FRAME]
    padded = np.pad(density, 1, mode="edge")
    contours = contourpy.contour_generator(
        centres + left, centres + bottom, padded, fill_type="OuterCode"
    )
    levels = density.ravel()[order[np.searchsorted(enclosed, list(LEVELS)).clip(0, BINS**2 - 1)]]
    found: list[Any] = [contours.filled(level * 0.999, np.inf) for level in levels]
    return [list(map(Path, *outlines)) for outlines in found]
