"""No label meets another or leaves its figure, from one parameter or data set to thirty."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from galcal.campaign.study import FigureSettings
from galcal.problem.data.observed import Observation
from galcal.report.figures.corner import Corner, _regions
from galcal.report.figures.curves import draw_data, label_panel
from galcal.report.figures.layout import panels
from galcal.report.figures.style import styled
from galcal.report.observed import described, observed_columns


def assert_apart(figure, boxes):
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.get_points())
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("count", [1, 3, 30])
def test_the_corner_plot(count):
    kinds = [
        ("a_rather_long_parameter_name", 1e-10, True),
        ("vhotdisk", 300, False),
        ("x", -21, False),
    ]
    kinds = (kinds * 10)[:count]
    parameters = [
        {"name": n, "label": None, "log": log, "integer": False, "range": [-1e3, 1e3]}
        for n, _, log in kinds
    ]
    values = np.random.default_rng(0).normal(1, 0.05, (200, count)) * [size for _, size, _ in kinds]
    with styled(FigureSettings()):
        figure = Corner(parameters, values, values[0]).figure
        renderer = FigureCanvasAgg(figure).get_renderer()
        assert_apart(figure, [text.get_window_extent(renderer) for text in figure.axes[0].texts])


def test_regions_hold_their_share_of_a_normal_distribution():
    x, y = np.random.default_rng(0).normal(0.47, 0.12, (2, 20_000))
    for share, (outline,) in zip((0.95, 0.68), _regions(x, y, 0, 0), strict=True):
        radius = np.hypot(*(outline.vertices - 0.47).T).mean()
        assert radius == pytest.approx(0.12 * np.sqrt(-2 * np.log(1 - share)), rel=0.03)


@pytest.mark.parametrize("count", [1, 30])
def test_panels(count):
    name, x = (
        "a data set whose name is much too long for one line of a title",
        [1e-16, 3e-16, 9e-16],
    )
    data = Observation(
        statistic=None,
        x=x,
        y=[2e-7, 4e-7, 9e-7],
        log_x=True,
        redshift=4,
        name=name,
        entry=name,
        y_label="word " * 20,
    )
    with styled(FigureSettings()):
        figure, all_axes = panels(count)
        for axes in all_axes:
            draw_data(axes, described(name, data), observed_columns(name, data))
            label_panel(axes, described(name, data), pd.Series(data.y))
        renderer = FigureCanvasAgg(figure).get_renderer()
        sides = [side for axes in all_axes for side in (axes.xaxis, axes.yaxis)]
        for side in sides:
            side.draw(renderer)  # which places its label
        texts = [text for side in sides for text in (side.label, *side.get_ticklabels())]
        parts = [*texts, *all_axes, *(axes.title for axes in all_axes)]
        assert_apart(figure, [part.get_window_extent(renderer) for part in parts])
    assert "$z = 4$" in all_axes[0].get_title()


def test_a_flat_direction_is_one_band_and_no_speckles():
    rng = np.random.default_rng(0)
    regions = _regions(0.94 * rng.random(3000), 0.94 * rng.beta(1, 1.6, 3000), 0, 0)
    assert [len(outlines) for outlines in regions] == [1, 1]
