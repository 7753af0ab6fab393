"""Survey forecasts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from galcal.problem.statistics.quantities import STATISTICS
from galcal.report.figures.curves import draw_range, range_label
from galcal.report.figures.labels import plain
from galcal.report.figures.layout import legend_of_panels, panels
from galcal.report.figures.scales import set_ticks
from galcal.report.figures.style import Plot, colour, line_style
from galcal.report.results import Variant
from galcal.report.wording import Summary

_COUNTS, _DNDZ = STATISTICS["halpha_counts"], STATISTICS["halpha_dndz"]
MERSON_BIAS = (0.7, 0.7)
"""The slope and intercept of b(z) from Merson et al. (2019), as Madar et al. (2024) draw it."""


def plots(study: Summary, variant: Variant) -> Iterator[Plot]:
    totals, counts, dndz, bias = (
        variant.table(f"forecast_{kind}") for kind in ("totals", "counts", "dndz", "bias")
    )
    if totals["per_deg2_best"].isna().all():
        return
    shading = range_label(study, variant.summary, totals["per_deg2_median"])
    middle = "median" if totals["per_deg2_median"].notna().any() else "best"
    lines = "the posterior's median" if middle == "median" else "the best fit"
    source = f"All is from real runs; lines are {lines}."

    figure, (left, right) = panels(2)
    _draw(left, counts, "flux_erg_s_cm2", "per_deg2", middle)
    for position, survey in enumerate(totals.itertuples()):
        if pd.notna(survey.published_low):
            ends = survey.published_low, survey.published_high
            label = plain(f"{survey.survey}: {survey.published_by}")
            flux = [survey.flux_limit_erg_s_cm2] * 2
            left.plot(flux, ends, "-_", color=colour(position), label=label, linewidth=1)
    left.set(xlabel=_COUNTS.x.label, ylabel=_COUNTS.y.label)
    set_ticks(left, "x", log=True)
    set_ticks(left, "y", log=bool(counts[f"per_deg2_{middle}"].max() > 0))
    _draw(right, dndz, "z", "per_deg2_per_z", middle)
    right.set(xlabel=_DNDZ.x.label, ylabel=_DNDZ.y.label, ylim=(0, None))
    _finish(figure, shading)
    caption = f"Hα+[NII] emitters in each survey's redshift range. {source}"
    table = pd.concat([counts, dndz], ignore_index=True)
    yield Plot("forecast_counts", "Survey counts", caption, figure, table)

    figure, (left, right) = panels(2)
    _draw(left, bias, "z", "bias", middle)
    z = np.unique(bias["z"])
    left.plot(
        z, np.polyval(MERSON_BIAS, z), "k--", lw=1, label="Merson et al. 2019: b = 0.7z + 0.7"
    )
    left.set(xlabel=_DNDZ.x.label, ylabel="effective linear bias")
    masses = bias.filter(like="median_halo") / 1e12
    _draw(right, bias.assign(**masses), "z", "median_halo_msun_over_h", middle)
    right.set(xlabel=_DNDZ.x.label, ylabel=r"median host mass $[10^{12}\,h^{-1}M_\odot]$")
    _finish(figure, shading)
    caption = f"The hosts of emitters above each flux limit; bias of Tinker et al. (2010). {source}"
    yield Plot("forecast_bias", "Survey clustering", caption, figure, bias)


def _draw(axes: Axes, table: pd.DataFrame, x: str, y: str, middle: str) -> None:
    for position, (survey, rows) in enumerate(table.groupby("survey", sort=False)):
        draw_range(axes, rows[x], rows, colour(position), f"{y}_")
        style = line_style(position)
        style["marker"] = "o" * (len(rows) == 1)
        axes.plot(rows[x], rows[f"{y}_{middle}"], label=plain(str(survey)), **style)


def _finish(figure: Figure, shading: str) -> None:
    last = figure.axes[-1]
    set_ticks(last, "y", log=False)
    last.plot([], color="0.3", alpha=0.25, linewidth=6, label=shading)
    legend_of_panels(figure)
