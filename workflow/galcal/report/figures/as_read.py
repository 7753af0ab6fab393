"""The data as they were read, beside one run, so that a slip in units shows."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.campaign.setup import Setup
from galcal.files import atomic
from galcal.report.figures.style import colour, panels, plain, styled


def draw_as_read(setup: Setup, model: Mapping[str, Array | str], label: str) -> Path:
    observations, path = setup.plan.observations, setup.folder / "check.png"
    with styled(setup.study.figures):
        figure, all_axes = panels(len(observations))
        for axes, (name, data) in zip(all_axes, observations.items(), strict=True):
            read, names = data.as_read(), data.axes()
            x, y, low, high = (np.array(read[k], float) for k in ("x", "y", "y_low", "y_high"))
            axes.errorbar(x, y, np.nan_to_num([y - low, high - y]).clip(0), fmt="ko", ms=3, lw=0.7)
            axes.plot(x[read["upper_limit"]], y[read["upper_limit"]], "kv")
            if not isinstance(curve := model.get(name, ""), str):
                axes.plot(x, np.where(curve == 0, np.nan, curve), color=colour(0), label=label)
            axes.set(title=plain(name), xlabel=names["x_label"], ylabel=names["y_label"])
            axes.set(
                xscale="log" if names["log_x"] else "linear",
                yscale="log" if names["log_y"] else "linear",
            )
            axes.xaxis.set_inverted(names["reversed"])
        if all_axes[0].get_legend_handles_labels()[0]:
            all_axes[0].legend(title=plain(setup.simulator.credit), title_fontsize="small")
        with atomic(path) as temporary:
            figure.savefig(temporary, format="png")
    return path
