"""The data as they were read, beside one run, so that a slip in units shows."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from galcal.arrays import Array
from galcal.campaign.setup import Setup
from galcal.files import atomic
from galcal.report.figures.curves import draw_data, draw_model, label_panel
from galcal.report.figures.labels import plain
from galcal.report.figures.layout import legend_of_panels, panels
from galcal.report.figures.style import colour, styled
from galcal.report.observed import observed_columns


def draw_as_read(setup: Setup, model: Mapping[str, Array | str], label: str) -> Path:
    observations, path = setup.plan.observations, setup.folder / "check.png"
    label = plain(f"{label} · {setup.simulator.credit}")
    with styled(setup.study.figures):
        figure, all_axes = panels(len(observations))
        for axes, (name, data) in zip(all_axes, observations.items(), strict=True):
            rows, described = (
                observed_columns(name, data),
                {"axes": data.axes(), "caveat": data.caveat},
            )
            draw_data(axes, described, rows)
            in_view = rows["observed"]
            if not isinstance(curve := model.get(name, ""), str):
                draw_model(
                    axes, described, rows["x"], pd.Series(curve), color=colour(0), label=label
                )
                in_view = pd.concat([in_view, pd.Series(curve).dropna()])  # However far off it is.
            label_panel(axes, described, in_view)
        legend_of_panels(figure)
        with atomic(path) as temporary:
            figure.savefig(temporary, format="png")
    return path
