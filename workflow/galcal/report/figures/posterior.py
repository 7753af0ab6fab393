"""The corner plot."""

import logging

import corner
import numpy as np
from matplotlib.figure import Figure

from galcal.report.figures.style import Plot, colour, parameter_label
from galcal.report.results import Variant

MOST_PARAMETERS = 16
MOST_DRAWS = 20_000


def corner_plot(variant: Variant) -> Plot:
    draws, parameters = variant.posterior, variant.summary["parameters"]
    draws = draws[:: -(-len(draws) // MOST_DRAWS)]
    widths = [draws[p["name"]].std() / np.ptp(p["range"]) for p in parameters]
    shown = [parameters[i] for i in sorted(np.argsort(widths)[:MOST_PARAMETERS])]
    best = [variant.best["parameters"][p["name"]] for p in shown]
    samples = draws[[p["name"] for p in shown]].to_numpy()
    limits = np.array(
        [np.minimum(samples.min(axis=0), best), np.maximum(samples.max(axis=0), best)]
    )
    side = max(4.6, 1.2 + 0.95 * len(shown))
    logging.getLogger().setLevel(logging.ERROR)  # corner warns of every sparse panel
    if len(shown) == 1:
        figure = Figure(figsize=(side, side))
        figure.subplots().hist(samples[:, 0], 30, histtype="step")
        figure.axes[0].set_xlabel(parameter_label(shown[0]))
        return Plot("corner", "Posterior", "The emulated posterior.", figure, draws)
    figure = corner.corner(
        samples,
        fig=Figure(figsize=(side, side)),
        labels=[parameter_label(p).replace(r"\ [", "$\n$[") for p in shown],
        range=[
            (lo, hi) if lo < hi else p["range"] for p, lo, hi in zip(shown, *limits, strict=True)
        ],
        axes_scale=["log" if p["log"] else "linear" for p in shown],
        truths=best,
        truth_color=colour(1),
        color=colour(0),
        levels=(0.68, 0.95),
        smooth=1.0,
        fill_contours=True,
        plot_datapoints=False,
        plot_density=False,
        max_n_ticks=3,
        labelpad=0.14 if len(shown) > 4 else 0.02,
        contour_kwargs={"linewidths": 0.6},
    )
    for axes in figure.axes:
        for line in axes.lines:
            line.set(linewidth=0.7, markersize=3)
    margin = 1 / side
    figure.subplots_adjust(margin, margin, 1 - 0.2 * margin, 1 - 0.4 * margin)
    caption = "The emulated posterior, with its 68% and 95% regions. Lines mark the best real run."
    if len(shown) < len(parameters):
        caption += f" These are the {len(shown)} best-constrained parameters."
    if not variant.summary["posterior"]["converged"]:
        caption += " The chains have NOT converged."
        figure.text(0.97, 0.9, "not converged", ha="right", color=colour(1))
    return Plot("corner", "Posterior", caption, figure, draws)
